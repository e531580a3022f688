import json
import pickle
import shutil
import subprocess
import sys
import traceback
from textwrap import dedent
from typing import ClassVar

import numpy as np
import pytest
from scipy.special import expit

from hbfs import HbfsError, Optimizer
from hbfs.search.registry import Algorithm, algorithm_names, resolve_algorithms

PLUGIN = """\
from hbfs import Optimizer
{imports}
class {name}(Optimizer):
    rate: float = 0.5

    def answer(self):
        return {answer}
"""


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def write(tmp_path):
    def write(file, text=None, name="Mine", imports="", answer=1):
        path = tmp_path / file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text or PLUGIN.format(name=name, imports=imports, answer=answer))
        return path

    return write


def one(spec, base=None):
    (algorithm,) = resolve_algorithms(spec, base)
    return algorithm


def python(program, given=b""):
    """A process of its own, which cannot import from the working folder."""
    return subprocess.check_output([sys.executable, "-P", "-c", dedent(program)], input=given)


def answer_elsewhere(pickled):
    program = "import pickle, sys; print(pickle.load(sys.stdin.buffer).build().answer())"
    return int(python(program, pickled))


def test_all_spellings_of_a_file_agree(write, tmp_path):
    path = write("my ideas/mine.py")
    specs = ["my ideas/mine.py:Mine", "./my ideas/mine.py:mine", "my ideas/mine.py", path]
    algorithm = one(specs)
    assert (algorithm.name, algorithm.label) == ("mine.py:Mine", "my ideas/mine.py:Mine")
    assert algorithm.title == "Mine"
    assert one("mine.py:rate=0.1", tmp_path / "my ideas").build().rate == 0.1


def test_a_file_as_windows_saves_it_is_the_same_file(write):
    path = write("mine.py")
    digest = one("mine.py").digest
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert one("mine.py").digest == digest


def test_the_source_and_its_neighbours_travel(write, tmp_path):
    imports = "import helpers, tools.deep\nfrom loose.part import d"
    write("a/mine.py", imports=imports, answer="helpers.late() + tools.deep.c + d")
    write("a/helpers.py", "def late():\n    from tools import b\n    return b")
    write("a/tools/__init__.py", "from .inner import b")
    write("a/tools/inner.py", "b = 100")
    write("a/tools/deep.py", "from . import inner\nc = inner.b // 5")
    write("a/loose/part.py", "d = 3")
    write("a/unused.py", "secret = 1")
    stored = json.dumps(one("a/mine.py").to_json())
    shutil.rmtree(tmp_path / "a")
    assert "secret" not in stored
    assert answer_elsewhere(pickle.dumps(Algorithm(**json.loads(stored)))) == 123


def test_an_edit_changes_the_digest_but_not_a_resolved_algorithm(write):
    write("helpers.py", "value = 1")
    write("mine.py", imports="import helpers", answer="helpers.value")
    first = one("mine.py")
    write("helpers.py", "value = 2")
    second = one("mine.py")
    write("mine.py", imports="import helpers", answer="-helpers.value")
    versions = [first, second, one("mine.py")]
    assert [version.build().answer() for version in versions] == [1, 2, -2]
    assert len({version.digest for version in versions}) == 3


def test_namesakes_stay_apart(write):
    for number in (1, 2):
        write(f"v{number}/helpers.py", f"value = {number}")
        write(f"v{number}/opt.py", imports="from helpers import value", answer="value")
    write("bssa.py", name="BSSA", answer=3)
    *plugins, built_in = resolve_algorithms("v1/opt.py,v2/opt.py,bssa.py,bssa")
    assert [plugin.build().answer() for plugin in plugins] == [1, 2, 3]
    assert [p.title for p in plugins] == ["v1/opt.py:Mine", "v2/opt.py:Mine", "bssa.py:BSSA"]
    assert (built_in.title, built_in.digest) == ("BSSA", "")
    assert "helpers" not in sys.modules


def test_a_traceback_quotes_the_line_though_the_file_is_gone(write):
    path = write("mine.py", answer="1 / 0")
    algorithm = one("mine.py")
    path.unlink()
    with pytest.raises(ZeroDivisionError) as caught:
        algorithm.build().answer()
    shown = "".join(traceback.format_exception(caught.value))
    assert f'File "{path}", line 7, in answer\n    return 1 / 0' in shown


def test_reading_a_stored_algorithm_runs_no_code(write, tmp_path):
    write("mine.py", imports="open('ran', 'w').close()")
    stored = json.dumps(one("mine.py").to_json())
    (tmp_path / "ran").unlink()
    program = """
        import json, sys
        from hbfs.search.registry import Algorithm
        print(Algorithm(**json.load(sys.stdin)).title)
    """
    assert python(program, stored.encode()).strip() == b"Mine"
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("text", "spec", "message"),
    [
        ("x = 1", "other.py", "no plug-in file .*other.py"),
        ("x = 1\ndef f(:", "mine.py", r"import mine.py: SyntaxError.*mine.py, line 2\)$"),
        ("\nimport nosuch", "mine.py", r"No module named 'nosuch' \(.*mine.py, line 2\)"),
        ("import sys; sys.exit(0)", "mine.py", "SystemExit"),
        ("x = 1", "mine.py", "defines no subclass"),
        ("class A: pass", "mine.py:A", "must be a subclass"),
        ("class Alpha(O): pass", "mine.py:Alfha", "Did you mean 'Alpha'"),
        ("class A(O): pass\nclass B(O): pass", "mine.py", "defines A, B; name one"),
        ("class A(O):\n n: int", "mine.py", "needs a value for n"),
        ("class A(O):\n def __post_init__(s): 1/0", "mine.py", "set up: ZeroDiv.*line 2"),
    ],
)
def test_a_broken_file_is_explained(write, text, spec, message):
    write("mine.py", text.replace("(O)", "(__import__('hbfs').Optimizer)"))
    with pytest.raises(HbfsError, match=message):
        resolve_algorithms(spec)


def test_entry_points(write, tmp_path, monkeypatch):
    write("site/acme_opt/__init__.py", answer=7)
    write("site/acme-1.dist-info/METADATA", "Name: acme\nVersion: 1")
    points = "[hbfs.optimizers]\nmine = acme_opt:Mine\nbssa = acme_opt:Mine\nbad = nosuch:X"
    write("site/acme-1.dist-info/entry_points.txt", points)
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    assert {"mine", "acme:bssa", "bssa"} <= set(algorithm_names())
    mine, theirs, ours = resolve_algorithms("MINE:rate=0.1,acme:bssa,bssa")
    assert (mine.label, theirs.build().answer(), ours.digest) == ("mine:rate=0.1", 7, "")
    assert answer_elsewhere(pickle.dumps(mine)) == 7
    with pytest.raises(HbfsError, match="Cannot import nosuch:X"):
        resolve_algorithms("bad")
    write("site/acme_opt/extra.py", "edited = True")
    program = """
        import pickle, sys
        try: pickle.load(sys.stdin.buffer).build()
        except ValueError as error: print(error)
    """
    assert b"Another version of mine" in python(program, pickle.dumps(mine))


NOTEBOOK = """
    {padding}
    import pickle, sys, numpy as np
    from hbfs import Optimizer
    from hbfs.search.registry import resolve_algorithms
    sys.path.insert(0, "lib")
    import helpers
    TABLE, NAMES = np.array([{table}]), {{"a", "b", "c"}}
    def total(): return int(TABLE.sum()) + len(NAMES) + helpers.value()
    class Mine(Optimizer):
        rate: float = {rate}
        def answer(self): return total()
    sys.stdout.buffer.write(pickle.dumps(resolve_algorithms(Mine)[0]))
"""


def test_a_class_from_a_notebook_travels_and_its_digest_follows_what_it_does(write, tmp_path):
    def captured(helper=100, padding="", table=20, rate=0.5):
        shutil.rmtree(tmp_path / "lib", ignore_errors=True)
        write("lib/helpers.py", f"def value(): return {helper}")
        return python(NOTEBOOK.format(padding=padding, table=table, rate=rate))

    pickles = [captured(), captured(padding="unrelated = 1;\\\n    x = 2")]
    pickles += [captured(helper=200), captured(table=30), captured(rate=0.1)]
    digests = [pickle.loads(pickled).digest for pickled in pickles]
    assert digests[0] == digests[1]
    assert len(set(digests)) == 4
    assert answer_elsewhere(pickles[0]) == 123


def test_loading_a_stored_class_leaves_the_notebooks_own_alone():
    program = """
        from hbfs import Optimizer
        from hbfs.search.registry import Algorithm, resolve_algorithms
        value = 1
        class Random(Optimizer):
            def answer(self): return value
        (algorithm,) = resolve_algorithms(Random)
        copy = Algorithm(**algorithm.to_json()).build()
        value = 2
        print(algorithm.label, copy.answer(), Random().answer(), type(algorithm.build()) is Random)
    """
    assert python(program).split() == [b"python:Random", b"1", b"2", b"True"]


@pytest.mark.parametrize(
    ("typed", "hint"),
    [
        ("mine", "Did you mean 'mine.py'"),
        ("mine:Mine", "Did you mean 'mine.py:Mine'"),
        ("bssa:transfer", "bssa:NAME=VALUE"),
        ("x" * 300, "Choose from"),
    ],
)
def test_a_near_miss_gets_the_spelling_that_works(write, typed, hint):
    write("mine.py")
    with pytest.raises(HbfsError, match=hint):
        one(typed)


def test_a_relative_path_stays_relative_in_the_label(write, tmp_path):
    write("code/mine.py")
    assert one("../code/mine.py", tmp_path / "configs").label == "../code/mine.py:Mine"


def test_a_class_may_use_ufuncs_and_its_digest_tells_them_apart():
    def using(function):
        class Mine(Optimizer):
            def answer(self):
                return int(100 * function(0))

        return one(Mine)

    assert answer_elsewhere(pickle.dumps(using(expit))) == 50
    assert using(np.sin).digest == using(np.sin).digest != using(np.cos).digest


def test_a_parameter_may_default_to_a_list():
    def defaulting_to(numbers):
        class Mine(Optimizer):
            weights: list[int] = numbers
            shared: ClassVar[list[int]] = [0]

            def answer(self):
                return sum(self.weights + self.shared)

        return Mine

    mine = defaulting_to([1, 2])
    mine().weights.append(3)
    assert answer_elsewhere(pickle.dumps(one(mine))) == 3
    assert one([mine, mine(), {"name": mine, "weights": [1, 2]}]).label == "Mine"
    assert one(mine(weights=[4])).build().answer() == 4
    assert one(mine).digest != one(defaulting_to([1, 3])).digest


def test_a_class_that_samples_with_scipy_has_one_digest_in_every_session():
    program = """
        from scipy.stats import levy
        from hbfs import Optimizer
        from hbfs.search.registry import resolve_algorithms
        class Mine(Optimizer):
            def step(self, rng):
                return levy.rvs(random_state=rng)
        print(resolve_algorithms(Mine)[0].digest)
    """
    assert python(program) == python(program)


def test_a_list_typed_on_the_command_line_holds_numbers(write):
    text = PLUGIN.replace("rate: float = 0.5", "rates: list[float] = [0.5]")
    write("mine.py", text.format(name="Mine", imports="", answer="sum(self.rates)"))
    assert one("mine.py:rates=1+2.5").build().answer() == 3.5
    with pytest.raises(HbfsError, match="must be a list, each item a number"):
        one("mine.py:rates=1+x")


def test_numbas_cache_neither_needs_the_file_nor_outlives_an_edit(write):
    helper = write("fast.py", "import numba\n@numba.njit(cache=True)\ndef f():\n    return 1\n")
    for extra in (0, 1):
        write("mine.py", imports="import fast", answer=f"fast.f() + {extra}")
        pickled = pickle.dumps(one("mine.py"))
        assert answer_elsewhere(pickled) == 1 + extra
    helper.unlink()
    assert answer_elsewhere(pickled) == 2
