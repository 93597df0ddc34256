import shutil
import subprocess

import pytest
from harness.archives import tree_of
from harness.program import tool
from harness.server import daemon, free_port, status, wait_for

KEYS = {"AWS_ACCESS_KEY_ID": "minictk", "AWS_SECRET_ACCESS_KEY": "hunter2hunter2"}


@pytest.fixture(scope="module")
def minio(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("minio"), free_port()
    settings = {f"MINIO_{name}": "off" for name in ("UPDATE", "BROWSER", "CALLHOME_ENABLE")}
    settings |= {"MINIO_ROOT_USER": "minictk", "MINIO_ROOT_PASSWORD": "hunter2hunter2"}
    command = [tool("minio"), "server", "--address", f"127.0.0.1:{port}", folder / "data"]
    with daemon(command, port, env=settings | {"HOME": str(folder)}) as url:
        sign = ["--aws-sigv4", "aws:amz:us-east-1:s3", "-u", ":".join(KEYS.values())]
        make = [tool("curl"), "-sf", "--noproxy", "*", "-X", "PUT", *sign, f"{url}/bucket"]
        wait_for(lambda: subprocess.run(make, check=False).returncode == 0)
        yield url


@pytest.fixture(params=["folder", "http", "s3"])
def shared(request, ctk, serve, tmp_path):
    place = str(tmp_path / "shared")
    if request.param == "http":
        place = serve(place).url + "/bundles"
    if request.param == "s3":
        ctk.env |= KEYS | {"AWS_ENDPOINT_URL": request.getfixturevalue("minio")}
        place = f"s3://bucket/{tmp_path.name}/a b+c"
    ctk.env["MINICTK_SHARED_CACHE"] = place


def fetch_cold(ctk, *options, **variables):
    shutil.rmtree(ctk.cache, ignore_errors=True)
    return ctk("fetch", "--no-self-test", "--cuda", "12.9.1", *options, **variables).stderr


def test_a_second_machine_downloads_no_archive(ctk, server, shared):
    assert "warning" not in fetch_cold(ctk)
    expected = tree_of(ctk.fetch())
    server.requests.clear()
    assert "restored" in fetch_cold(ctk)
    assert server.asked(".tar.xz") == []
    assert tree_of(ctk.fetch()) == expected


def test_read_only_never_saves(ctk, shared):
    fetch_cold(ctk, "--shared-cache-read-only")
    assert "restored" not in fetch_cold(ctk)


def test_sixteen_jobs_racing_to_save_all_succeed(ctk, shared):
    fetch = ("fetch", "--no-self-test", "--cuda", "12.9.1", "--cache-dir")
    jobs = [ctk.start(*fetch, f"cache{number}") for number in range(16)]
    logs = [job.communicate()[1] for job in jobs]
    assert [job.returncode for job in jobs] == [0] * 16
    assert not [log for log in logs if "warning" in log]
    assert "restored" in fetch_cold(ctk)


@pytest.mark.parametrize("fault", ["damaged", "another toolkit"])
def test_a_bad_bundle_is_a_miss_and_is_replaced(ctk, fault):
    ctk.env["MINICTK_SHARED_CACHE"] = "shared"
    fetch_cold(ctk)
    (bundle,) = (ctk.folder / "shared").iterdir()
    if fault == "damaged":
        bundle.write_bytes(bundle.read_bytes()[:-100])
    else:
        ctk("pack", "--cuda", "12.9", "-c", "cccl", "-o", bundle)
    assert ": fetching " in fetch_cold(ctk)
    assert "restored" in fetch_cold(ctk)


def test_a_failed_save_is_a_warning(ctk, serve, tmp_path):
    refusing = serve(tmp_path / "shared")
    refusing.on("minictk-v1", status(404), status(405))
    (tmp_path / "file").write_text("")
    for place in (refusing.url, "file/shared", f"http://127.0.0.1:{free_port()}"):
        assert "could not save" in fetch_cold(ctk, "--shared-cache", place, "--retries", 0)


def test_wrong_s3_keys_are_a_warning_that_does_not_show_them(ctk, minio):
    keys = KEYS | {"AWS_ENDPOINT_URL": minio, "AWS_SESSION_TOKEN": "hunter3"}
    log = fetch_cold(ctk, "--shared-cache", "s3://bucket", "-v", **keys)
    assert "could not save" in log
    assert "hunter" not in log


def test_a_bundle_that_is_there_is_not_saved_again(ctk, shared):
    assert "saved" in fetch_cold(ctk)
    assert "saved" not in ctk("fetch", "--no-self-test", "--cuda", "12.9.1", "--prefix", "p").stderr


def test_s3_may_name_another_region_and_refuse_a_key_that_it_lacks(ctk, serve, tmp_path):
    def bucket(handler):
        if "/eu-west-1/s3/" not in handler.headers["Authorization"]:
            return handler.reply(301, x_amz_bucket_region="eu-west-1")
        return handler.store() if handler.command == "PUT" else handler.reply(403)

    s3 = serve(tmp_path / "s3")
    s3.on("", *[bucket] * 9)
    log = fetch_cold(ctk, "--shared-cache", "s3://bucket", AWS_ENDPOINT_URL=s3.url, **KEYS)
    assert "saved to the shared cache" in log
    assert "warning" not in log
