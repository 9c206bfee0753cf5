"""Loopback servers. Keys are dummies and every endpoint is explicit, so nothing else is contacted."""

import io
import json
import os
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import boto3
import pandas as pd
import pytest
import s3fs
from moto.server import ThreadedMotoServer

import fliperclass
from fliperclass.inputs import remote
from fliperclass.pipeline import grouping


@pytest.fixture(scope="module")
def s3(survey):
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    settings = {"ENDPOINT_URL": endpoint, "EC2_METADATA_DISABLED": "true", "DEFAULT_REGION": "us-east-1"}
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (settings | {"ACCESS_KEY_ID": "dummy", "SECRET_ACCESS_KEY": "dummy"}).items():
            patch.setenv(f"AWS_{name}", value)
        s3fs.S3FileSystem.clear_instance_cache()
        client = boto3.client("s3", endpoint_url=endpoint)
        for bucket, access in [("private", "private"), ("stpubdata", "public-read")]:
            client.create_bucket(Bucket=bucket, ACL=access)
            for path in survey.rglob("*.*" if bucket == "private" else "TIC5.fits"):
                key = f"tess/{path.relative_to(survey).as_posix()}"
                client.put_object(Bucket=bucket, Key=key, Body=path.read_bytes(), ACL=access)
        yield client
        s3fs.S3FileSystem.clear_instance_cache()
    server.stop()


def test_a_bucket_gives_the_table_of_a_folder(s3, classify, survey, undisturbed, small_batches):
    result = classify("s3://private/tess", "--jobs", 2)
    assert result.stdout_bytes == undisturbed.replace(bytes(survey), b"s3://private/tess")


def test_the_public_bucket_is_read_without_signing(s3, classify, monkeypatch):
    signed, answer = [], s3fs.S3FileSystem._call_s3

    async def noting(filesystem, *args, **options):
        signed.append(not filesystem.anon)
        return await answer(filesystem, *args, **options)

    monkeypatch.setattr(s3fs.S3FileSystem, "_call_s3", noting)
    table = fliperclass.classify("s3://stpubdata/tess/s*/*.fits")
    assert table[["star_id", "status", "sectors"]].values.tolist() == [["TIC 5", "ok", "1;2"]]
    assert signed and not any(signed)


def test_reads_overlap(s3, monkeypatch):
    together, read_file = threading.Barrier(6, timeout=30), grouping.read_file

    def read_when_all_have_begun(*args, **options):
        together.wait()
        return read_file(*args, **options)

    monkeypatch.setattr(grouping, "read_file", read_when_all_have_begun)
    assert fliperclass.classify("s3://private/tess/s2/TIC*").status.tolist() == ["ok"] * 6


def test_a_missing_object_in_a_list_costs_one_row(s3, classify, tmp_path):
    (tmp_path / "urls.txt").write_text("s3://private/tess/s1/TIC1.fits\ns3://private/tess/s1/TIC999.fits\n")
    table = pd.read_csv(io.BytesIO(classify(f"@{tmp_path}/urls.txt").stdout_bytes))
    assert table[["star_id", "status"]].values.tolist() == [["TIC 1", "ok"], ["TIC 999", "error"]]


class Roles(BaseHTTPRequestHandler):
    """Stands in for the instance metadata service, as its documentation describes it."""

    def do_PUT(self):
        self.answer("a-token")

    def do_GET(self):
        keys = {"AccessKeyId": "of-the-role", "SecretAccessKey": "dummy", "Token": "dummy"}
        keys |= {"Code": "Success", "Expiration": "2999-01-01T00:00:00Z"}
        self.answer(json.dumps(keys) if self.path.endswith("/worker") else "worker")

    def answer(self, text):
        self.send_response(200 if self.server.has_role else 404)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


class Files(Roles):
    """Serves one file, after the troubles that it is given."""

    def do_HEAD(self):
        self.begin(self.server.troubles[0] if "silence" in self.server.troubles else None)

    def do_GET(self):
        trouble = self.server.troubles.pop(0) if self.server.troubles else None
        if self.begin(trouble):
            self.wfile.write(self.server.content[: 3000 if trouble in ("cut", "stall") else None])
            if trouble == "stall":
                self.server.ended.wait()

    def begin(self, trouble):
        if trouble == "silence":
            self.server.ended.wait()
        if trouble in ("silence", "dropped"):
            return False
        self.send_response(trouble if isinstance(trouble, int) else 200)
        self.send_header("Content-Length", str(len(self.server.content)))
        self.end_headers()
        return True


@contextmanager
def serving(handler, **state):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        vars(server).update(state, ended=threading.Event())
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.ended.set()
            server.shutdown()


@pytest.mark.parametrize("has_role", [True, False])
def test_an_instances_role_signs_the_requests(s3, monkeypatch, tmp_path, has_role):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        if name not in ("AWS_ENDPOINT_URL", "AWS_DEFAULT_REGION", "AWS_EC2_METADATA_DISABLED"):
            monkeypatch.delenv(name)
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, str(tmp_path / "none"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(remote, "_has_aws_account", remote._has_aws_account.__wrapped__)
    s3fs.S3FileSystem.clear_instance_cache()
    with serving(Roles, has_role=has_role) as address, monkeypatch.context() as patch:
        patch.setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", address)
        patch.delenv("AWS_EC2_METADATA_DISABLED")
        (row,) = fliperclass.classify(f"@{write_list(tmp_path, 's3://private/tess/s1/TIC1.fits')}").itertuples()
        keys = remote._filesystem("s3://private/")[0].s3._request_signer._credentials
    s3fs.S3FileSystem.clear_instance_cache()
    assert (row.status, keys and keys._access_key) == (("ok", "of-the-role") if has_role else ("error", None))


def write_list(folder, *urls):
    (folder / "urls.txt").write_text("\n".join(urls))
    return folder / "urls.txt"


@pytest.mark.parametrize(
    ("troubles", "cause"),
    [
        (["dropped"], ""),
        (["cut", 503], ""),
        (["silence"] * 9, "timed out"),
        (["stall"], "timed out"),
        ([503] * 9, "503"),
        ([404], "no such file"),
    ],
)
def test_a_web_server_is_asked_again_but_not_waited_for(survey, tmp_path, monkeypatch, troubles, cause):
    monkeypatch.setattr(remote, "SILENCE_S", 0.5 if cause == "timed out" else 60)
    monkeypatch.setattr(remote, "RETRY_PAUSE_S", 0)
    with serving(Files, content=(survey / "s1" / "TIC1.fits").read_bytes(), troubles=list(troubles)) as address:
        (row,) = fliperclass.classify(f"@{write_list(tmp_path, address + 'TIC1.fits')}").itertuples()
    assert row.status == ("error" if cause else "ok") and cause in row.message
