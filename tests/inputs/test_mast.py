"""astroquery's own client against a loopback server that gives MAST's documented replies."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import numpy as np
import pytest
from astroquery.mast import conf
from inputs.made_up import COUNTS, TIME_D, spoc_columns, write_fits, write_spoc

from fliperclass import InputError, classify
from fliperclass.inputs import mast_client
from fliperclass.inputs.mast import cache_folder, download_star

SPOC_1 = "tess2018206045859-s0001-0000000000000123-0120-s_lc.fits"
FAST_1 = "tess2018206045859-s0001-0000000000000123-0120-a_fast-lc.fits"
QLP_1, QLP_2 = (f"hlsp_qlp_tess_ffi_s000{sector}-0000000000000123_tess_v01_llc.fits" for sector in (1, 2))
FULL_FRAME_2 = "hlsp_tess-spoc_tess_phot_0000000000000123-s0002_tess_v1_lc.fits"
PIXELS = "tess2018206045859-s0003-0000000000000123-0120-s_tp.fits"
NEIGHBOUR = "tess2018206045859-s0004-0000000000000124-0120-s_lc.fits"
PAGE_ROWS = 2


class Mast(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if self.path.endswith("columnsconfig"):
            return self.send({"obsid": {}})
        request, archive = json.loads(unquote(body.removeprefix("request="))), self.server
        archive.requests.append(request)
        trouble = archive.troubles.pop(0) if archive.troubles else None
        if trouble == "silence":
            return archive.ended.wait()
        if trouble is not None:
            return self.send(b"<html>Sorry</html>", trouble) if isinstance(trouble, int) else self.send(trouble)
        rows, page = self.rows(request["service"], request["params"]), request["page"]
        paging = {"page": page, "pageSize": PAGE_ROWS, "pagesFiltered": -(-len(rows) // PAGE_ROWS)}
        data = rows[(page - 1) * PAGE_ROWS : page * PAGE_ROWS]
        return self.send({"status": "COMPLETE", "msg": "", "fields": [], "data": data, "paging": paging})

    def rows(self, service, params):
        files = list(self.server.files.items())
        if service == "Mast.Caom.Products":
            asked = [files[int(obsid)] for obsid in params["obsid"].split(",")]
            return [{"productFilename": name, "dataURI": f"mast:{name}", "size": len(data)} for name, data in asked]
        wanted = {each["paramName"]: each["values"] for each in params["filters"]}
        if service == "Mast.Caom.Filtered":
            return [{"obsid": obsid} for obsid in range(len(files)) if wanted["target_name"] == [self.server.target]]
        return [{"ID": wanted["ID"][0], "Teff": self.server.teff}]

    def do_GET(self):
        name = parse_qs(urlsplit(self.path).query)["uri"][0].removeprefix("mast:")
        self.server.downloads.append(name)
        content = self.server.files[name]
        self.send(content[: self.server.cut], promised=len(content) if self.server.promises else None)

    def send(self, content, status=200, promised=None):
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(promised or len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def mast(tmp_path, monkeypatch):
    def sector(number, **cards):
        columns = spoc_columns(TIME=TIME_D + 27 * number)
        return write_spoc(tmp_path / "made.fits", columns, SECTOR=number, **cards).read_bytes()

    server = ThreadingHTTPServer(("127.0.0.1", 0), Mast)
    server.files = dict.fromkeys((QLP_1, FAST_1, SPOC_1), sector(1)) | dict.fromkeys((QLP_2, FULL_FRAME_2), sector(2))
    server.files |= {PIXELS: b"", NEIGHBOUR: sector(4, TICID=124)}
    vars(server).update(target="123", teff=4321.0, troubles=[], cut=None, promises=True, requests=[], downloads=[])
    server.ended, server.sector = threading.Event(), sector
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(mast_client, "POLL_PAUSE_S", 0.01)
    monkeypatch.setattr(mast_client, "RETRY_PAUSE_S", 0.0)
    with conf.set_temp("server", f"http://127.0.0.1:{server.server_port}"):
        yield server
    server.ended.set()
    server.shutdown()
    server.server_close()


def cached():
    return sorted(path.name for path in cache_folder().rglob("*") if path.is_file())


def test_a_name_gives_a_row_from_each_sectors_best_file_and_the_tics_teff(mast):
    row = classify("tic 0123", model="paper-kepler").iloc[0]
    assert (row["star_id"], row["status"], row["n_segments"]) == ("TIC 123", "ok", 2)
    assert (row["teff"], row["teff_source"]) == (4321, "catalog")
    assert mast.downloads == [SPOC_1, FULL_FRAME_2]
    assert [request["page"] for request in mast.requests if request["service"] == "Mast.Caom.Products"] == [1, 2, 3, 4]
    assert json.loads((cache_folder() / "TIC123" / ".tic.json").read_text()) == {"format": 1, "Teff": 4321.0}


def test_where_the_tic_has_no_teff_the_headers_stands(mast):
    mast.teff = None
    assert classify("TIC 123", model="paper-kepler").loc[0, ["teff", "teff_source"]].tolist() == [5800, "header"]


@pytest.mark.parametrize(
    ("star_id", "target", "names"),
    [
        ("KIC 757076", "kplr000757076", ["kplr000757076-2009166043257_llc.fits"]),
        (
            "EPIC 211117077",
            "ktwo211117077",
            ["hlsp_everest_k2_llc_211117077-c04_kepler_v2.0_lc.fits", "ktwo211117077-c04_llc.fits"],
        ),
    ],
)
def test_kepler_and_k2_stars(mast, star_id, target, names):
    content = mast.sector(1, TELESCOP="Kepler", TICID=None, KEPLERID=int(star_id.split()[1]))
    mast.target, mast.files = target, dict.fromkeys(names, content)
    assert [path.name for path in download_star(star_id)] == names[:1]


def k2_file(mast, tmp_path, name, columns):
    mast.target = "ktwo211117077"
    mast.files[name] = write_fits(tmp_path / "made.fits", columns, TELESCOP="K2", KEPLERID=211117077).read_bytes()
    return name


@pytest.mark.parametrize("amplitude", [0.001, 0.3])
def test_a_k2_star_gets_its_short_cadence_and_a_large_pulsator_the_missions_own_curve(mast, tmp_path, amplitude):
    flux = COUNTS * (1 + amplitude * np.sin(2 * np.pi * TIME_D / 0.55))
    everest = {"TIME": TIME_D, "FLUX": flux, "FRAW": flux, "FRAW_ERR": flux / 1e3}
    wanted = [
        k2_file(mast, tmp_path, "hlsp_everest_k2_llc_211117077-c04_kepler_v2.0_lc.fits", everest),
        k2_file(mast, tmp_path, "ktwo211117077-c04_slc.fits", spoc_columns()),
        k2_file(mast, tmp_path, "ktwo211117077-c04_llc.fits", spoc_columns()),
    ]
    assert [path.name for path in download_star("EPIC 211117077")] == wanted[: 2 + (amplitude > 0.1)]


def test_a_failed_look_up_of_teff_leaves_the_headers(mast):
    download_star("TIC 123")
    (cache_folder() / "TIC123" / ".tic.json").unlink()
    mast.troubles = [None] * (len(mast.requests) - 1) + [{"status": "ERROR", "msg": "Deadlock"}] * 100
    with pytest.warns(UserWarning, match="its Teff is the header's"):
        row = classify("TIC 123", model="paper-kepler").iloc[0]
    assert (row["status"], row["teff"], row["teff_source"]) == ("ok", 5800, "header")


def test_a_file_whose_header_is_a_neighbours_is_not_used(mast):
    mast.files[SPOC_1] = mast.files[NEIGHBOUR]
    assert [path.name for path in download_star("TIC 123")] == [FULL_FRAME_2]


def test_an_unknown_star_costs_its_own_row(mast):
    table = classify(["TIC 999", "TIC 123"], model="paper-kepler").set_index("star_id")
    assert table["status"].to_dict() == {"TIC 999": "error", "TIC 123": "ok"}
    assert "MAST has no light curve of this star" in table.loc["TIC 999", "message"]


def test_a_query_that_is_still_executing_and_a_busy_server_are_asked_again(mast):
    mast.troubles = [{"status": "EXECUTING"}, 503, {"status": "EXECUTING"}]
    assert len(download_star("TIC 123")) == 2
    assert mast.requests[:4] == [mast.requests[0]] * 4


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        ({"status": "EXECUTING"}, "timed out"),
        ("silence", "timed out"),
        ({"status": "ERROR", "msg": "Deadlock"}, "reported an error: Deadlock"),
        (503, "HTTP 503"),
        (200, "cannot be understood"),
        ({"status": "COMPLETE"}, "cannot be understood"),
    ],
)
def test_an_outage_ends_and_is_never_taken_for_no_data(mast, monkeypatch, trouble, cause):
    if cause == "timed out":
        monkeypatch.setattr(mast_client, "SILENCE_S" if trouble == "silence" else "DEADLINE_S", 0.3)
    mast.troubles = [trouble] * 1000
    with pytest.raises(InputError, match=f"TIC 123: .*{cause}"):
        download_star("TIC 123")


@pytest.mark.parametrize("promises", [True, False])
@pytest.mark.parametrize("cut", [100, 2880, 4000, 5760, 8640])
def test_a_cut_transfer_leaves_nothing_in_the_cache(mast, cut, promises):
    mast.cut, mast.promises = cut, promises
    with pytest.raises(InputError, match="cut off"):
        download_star("TIC 123")
    assert cached() == []


def test_only_a_cut_file_in_the_cache_is_downloaded_again(mast):
    first, _ = download_star("TIC 123")
    first.write_bytes(first.read_bytes()[:8640])
    download_star("TIC 123")
    assert mast.downloads == [SPOC_1, FULL_FRAME_2, SPOC_1]
    assert first.read_bytes() == mast.files[SPOC_1]
