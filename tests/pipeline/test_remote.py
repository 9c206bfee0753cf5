"""A loopback S3 server. Keys are dummies and the endpoint is explicit, so nothing else is contacted."""

import io
import threading

import boto3
import pandas as pd
import pytest
import s3fs
from moto.server import ThreadedMotoServer

import fliperclass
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
