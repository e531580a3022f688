"""The real clients, against a server on this computer that answers as the repositories do."""

import hashlib
import io
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pyarrow.parquet as pq
import pytest
import scipy.io
from click.testing import CliRunner

from hbfs.cli import main
from hbfs.data.load import read_source
from hbfs.data.remote import asu, uci_openml
from hbfs.errors import HbfsError
from hbfs.study.sources import Sources

RESOLVE = socket.getaddrinfo
SILENT, STALLED = object(), object()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        answer = self.server.answers.get(self.path)
        if answer is None:
            return self.send_error(412 if "openml" in self.path else 404)
        if answer is not SILENT:
            body = b"the start" if answer is STALLED else answer
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body) + (answer is STALLED)))
            self.end_headers()
            self.wfile.write(body)
        if answer in (SILENT, STALLED):
            self.server.closing.wait()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(no_network, monkeypatch, tmp_path):
    def loopback_only(host, *arguments):
        assert host == "127.0.0.1"
        return RESOLVE(host, *arguments)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answers, server.asked, server.closing = {}, [], threading.Event()
        server.url = url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("HBFS_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr("ucimlrepo.fetch.API_BASE_URL", f"{url}/uci")
        for part in ("INFO", "FEATURES", "QUALITIES"):
            address = f"{url}/openml/{part.lower()}/{{}}"
            monkeypatch.setattr(f"sklearn.datasets._openml._DATA_{part}", address)
        monkeypatch.setattr(asu, "_FOLDER_URL", f"{url}/asu")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.closing.set()
        server.shutdown()


NAMES = ["case", "sick", "age", "ward"]
ROWS = ["5,no,30,7", "3,yes,41,7", "9,no,35,2", "1,yes,30,7", "8,no,41,7", "2,yes,35,2"]
SPARSE = ["{0 5,2 30,3 7}", "{0 3,1 yes,2 41,3 7}", "{0 9,2 35}", "{0 1,1 yes,2 30,3 7}"] * 2


def uci(server, targets=("sick",), rows=ROWS):
    roles = ["ID", *("Target" if name in targets else "Feature" for name in NAMES[1:])]
    types = ["Integer", "Binary", "Integer", "Categorical"]
    variables = [
        {"name": name, "role": role, "type": kind}
        for name, role, kind in zip(NAMES, roles, types, strict=True)
    ]
    about = {"name": "Ward", "data_url": f"{server.url}/data", "variables": variables}
    about |= {"additional_info": None, "intro_paper": None}
    server.answers["/uci?id=12"] = {"status": 200, "data": about}
    server.answers["/data"] = "\n".join([",".join(NAMES), *rows]).encode()
    return "uci:12"


def openml(server, targets=("sick",), rows=ROWS, ward="{2,7}", **changes):
    kinds = ["numeric", "{no,yes}", "numeric", ward]
    header = (f"@attribute {name} {kind}" for name, kind in zip(NAMES, kinds, strict=True))
    content = "\n".join(["@relation ward", *header, "@data", *rows, ""]).encode()
    features = [
        {
            "index": str(index),
            "name": name,
            "data_type": "nominal" if "{" in kinds[index] else kinds[index],
            "is_target": json.dumps(name in targets),
            "is_ignore": "false",
            "is_row_identifier": json.dumps(name == "case"),
            "number_of_missing_values": str(content.count(b"?") * (name == "sick")),
        }
        for index, name in enumerate(NAMES)
    ]
    about = {"name": "Ward", "version": "1", "status": "active", "description": ""}
    about |= {"format": "Sparse_ARFF" if rows[0][0] == "{" else "ARFF", "url": f"{server.url}/data"}
    about |= {"default_target_attribute": ",".join(targets)}
    about |= {"md5_checksum": hashlib.md5(content).hexdigest()}
    server.answers["/openml/info/12"] = {"data_set_description": about | changes}
    server.answers["/openml/features/12"] = {"data_features": {"feature": features}}
    server.answers |= {"/openml/qualities/12": {}, "/data": content}
    return "openml:12"


@pytest.mark.parametrize("repository", [uci, openml])
def test_a_dataset_is_fetched_once(server, repository):
    source = repository(server)
    first, second = read_source(source), read_source(source.upper())
    assert server.asked.count("/data") == 1
    for reading in (first, second):
        assert (reading.target, reading.dataset.categorical) == ("sick", (1,))
        assert reading.dataset.X[:3].tolist() == [[30, 1], [41, 1], [35, 0]]
    assert "'Ward' (cached)" in second.notes[0]


def test_a_damaged_cache_is_fetched_again(server, tmp_path):
    read_source(uci(server))
    (tmp_path / "cache" / "uci-12.parquet").write_text("damaged")
    assert len(read_source("uci:12").frame) == 6
    assert server.asked.count("/data") == 2


@pytest.mark.parametrize("repository", [uci, openml])
def test_of_several_targets_the_user_picks_one_and_the_rest_are_not_features(server, repository):
    source = repository(server, targets=("sick", "age"))
    with pytest.raises(HbfsError, match="several: 'sick', 'age'"):
        read_source(source)
    assert read_source(source, target="sick").dataset.feature_names == ["ward"]


def test_an_openml_set_that_was_cached_without_its_warnings_is_renewed(server, tmp_path):
    read_source(openml(server))
    path = tmp_path / "cache" / "openml-12.parquet"
    about = json.dumps({"title": "Old", "targets": ["sick"], "ids": []})
    pq.write_table(pq.read_table(path).replace_schema_metadata({"hbfs": about}), path)
    server.answers["/openml/info/12"]["data_set_description"]["url"] = f"{server.url}/gone"
    assert "'Old' (cached)" in read_source("openml:12").notes[0]
    assert "'Ward'" in read_source(openml(server)).notes[0]


def test_openml_rows_without_a_target_are_left_out(server):
    assert len(read_source(openml(server, rows=[*ROWS, "4,?,33,2"])).dataset.y) == 6


def test_openml_dates_are_dates(server):
    rows = [f"{row[:-1]}1970-01-0{row[-1]}T00:00:00" for row in ROWS]
    assert read_source(openml(server, rows=rows, ward="date")).dataset.X[:3, 1].tolist() == [
        6,
        6,
        1,
    ]


def test_openml_flags_name_the_target_where_the_description_does_not(server):
    assert read_source(openml(server, default_target_attribute=None)).target == "sick"


def test_sparse_openml_data_keeps_its_categories_and_gaps(server):
    dataset = read_source(openml(server, rows=[*SPARSE, "{2 30,3 ?}", "{1 ?,2 30}"])).dataset
    assert (dataset.categorical, dataset.y.tolist()) == ((1,), [*["no", "yes"] * 4, "no"])
    np.testing.assert_array_equal(dataset.X[[0, 2, 8]], [[30, 1], [35, 0], [30, np.nan]])


def test_what_openml_says_against_a_dataset_is_told_every_time(server):
    source = openml(server, status="deactivated", warning="odd ages")
    for reading in (read_source(source), read_source(source)):
        said = " ".join(reading.dataset.notes)
        assert "is inactive" in said
        assert "odd ages" in said


def test_uci_labels_that_its_client_takes_for_gaps_stay_labels(server):
    wards = ["None", "NA", "NaN", "east", "None", "east"]
    source = uci(server, rows=[row[:-1] + ward for row, ward in zip(ROWS, wards, strict=True)])
    np.testing.assert_array_equal(read_source(source).dataset.X[:, 1], [1, 0, np.nan, 2, 1, 2])


@pytest.mark.parametrize("repository", [uci, openml])
@pytest.mark.parametrize("fault", [SILENT, STALLED], ids=["silent", "stalled"])
@pytest.mark.parametrize("step", [0, -1], ids=["description", "data"])
def test_a_server_that_hangs_is_given_up(server, monkeypatch, repository, fault, step):
    monkeypatch.setattr(uci_openml, "TIMEOUT", 0.2)
    source = repository(server)
    server.answers[list(server.answers)[step]] = fault
    with pytest.raises(HbfsError, match=r"cannot be reached .*timed out"):
        read_source(source)
    assert socket.getdefaulttimeout() is None


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("uci:13", "UCI cannot supply it: no such"),
        ("uci:14", "not cached, and UCI cannot be reached"),
        ("openml:13", "OpenML cannot supply it: .* not found"),
        ("uci:iris", "number at UCI"),
        ("asu:colom", "Did you mean 'colon'"),
        ("asu:colon", r"not cached, and .*/colon.mat cannot be fetched \(404\)"),
    ],
)
def test_a_failure_is_explained(server, source, message):
    server.answers["/uci?id=13"] = {"status": 404, "message": "no such"}
    with pytest.raises(HbfsError, match=message):
        read_source(source)


X, Y = np.random.default_rng(0).random((40, 3)), np.arange(40) % 25


@pytest.fixture
def glioma(server, monkeypatch):
    """A small file in the real one's place, with more classes than numbers are taken for."""
    scipy.io.savemat(file := io.BytesIO(), {"X": X, "Y": Y[:, None] * 2})
    listed = asu.asu_set("GLIOMA")._replace(sha256=hashlib.sha256(file.getvalue()).hexdigest())
    monkeypatch.setitem(asu.asu_sets(), "GLIOMA", listed)
    server.answers["/asu/GLIOMA.mat"] = file.getvalue()
    return file.getvalue()


def test_an_asu_set_is_fetched_once_in_any_letter_case(server, glioma, tmp_path):
    dataset = read_source("ASU:glioma").dataset
    assert (dataset.name, dataset.regression, dataset.X.tolist()) == ("GLIOMA", False, X.tolist())
    [info] = Sources({}).resolve(["asu:Glioma"], tmp_path)
    assert (info.digest, server.asked) == (dataset.digest, ["/asu/GLIOMA.mat"])


def test_an_asu_file_that_is_put_in_the_cache_needs_no_network(server, glioma, tmp_path):
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache" / "GLIOMA.mat").write_bytes(glioma)
    assert (len(read_source("asu:glioma").frame), server.asked) == (40, [])
    (tmp_path / "cache" / "GLIOMA.mat").write_bytes(glioma[:-1])
    assert (len(read_source("asu:glioma").frame), len(server.asked)) == (40, 1)


@pytest.mark.parametrize(
    ("answer", "message"), [(b"other", "does not match its checksum"), (SILENT, "Timeout")]
)
def test_a_bad_asu_download_is_not_kept(server, glioma, monkeypatch, tmp_path, answer, message):
    monkeypatch.setattr(asu, "TIMEOUT", 0.2)
    server.answers["/asu/GLIOMA.mat"] = answer
    with pytest.raises(HbfsError, match=message):
        read_source("asu:glioma")
    assert not list((tmp_path / "cache").iterdir())


@pytest.mark.parametrize("topic", ["asu", "datasets"])
def test_the_asu_sets_are_listed(topic):
    assert CliRunner().invoke(main, ["list", topic]).output.count("asu:") == 22
