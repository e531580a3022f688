"""What an editor and a type checker are told of the public names."""

import inspect
import subprocess
import sys
from pathlib import Path

import pytest

import hbfs
from hbfs import swarm
from hbfs.data.options import READING_KEYS
from hbfs.keywords import ReadKeywords, SearchKeywords, SelectKeywords, StudyKeywords
from hbfs.spec.settings import settings_of
from hbfs.study.grid_options import OPTIONS


def named(function):
    return set(inspect.signature(function).parameters)


def test_the_typed_keywords_are_the_declared_ones():
    reading, selecting = set(READING_KEYS), set(settings_of("select"))
    assert set(ReadKeywords.__annotations__) == reading - named(hbfs.load_dataset)
    assert set(SelectKeywords.__annotations__) == reading | selecting
    assert set(StudyKeywords.__annotations__) == (reading | set(OPTIONS)) - named(hbfs.run_study)
    # An editor reads the constructor as it is written, and not its generated signature.
    code = hbfs.SwarmSelector.__init__.__code__
    written = set(code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount])
    assert set(SearchKeywords.__annotations__) == named(hbfs.SwarmSelector) - written


@pytest.mark.parametrize("name", sorted(set(hbfs.__all__) - {"Search"}))  # a type's alias
def test_a_public_name_has_a_docstring_of_its_own(name):
    text = getattr(hbfs, name).__doc__
    assert text and not text.startswith(f"{name}(")  # which is a dataclass's stand-in


def test_the_names_are_imported_when_first_used():
    program = "import sys, hbfs; assert 'run_study' in dir(hbfs) and 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], check=True, cwd=Path(__file__).parents[1])
    with pytest.raises(AttributeError):
        hbfs.run_studies  # noqa: B018


def test_the_reference_lists_every_public_name():
    page = (Path(__file__).parents[1] / "docs/api.md").read_text(encoding="utf-8")
    names = [*hbfs.__all__, *(f"swarm.{name}" for name in swarm.__all__)]
    assert [name for name in names if f"`hbfs.{name}`" not in page] == []
