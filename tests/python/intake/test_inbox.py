"""An inbox that cannot be seen is not an empty one, and what is taken from it stays as private."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from payments import PAYMENTS, items, payments

from tieout.archive.permissions import create_like
from tieout.declaration.feed import Feed
from tieout.intake.inbox import finished_files, look_into_inbox

NOBODY = 65534


@contextmanager
def as_another_user():
    """Permissions do not bind root."""
    is_root = os.getuid() == 0
    if is_root:
        os.setresuid(NOBODY, NOBODY, 0)
    try:
        yield
    finally:
        if is_root:
            os.setresuid(0, 0, 0)


@pytest.fixture
def root():
    with TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        Path(folder, "inbox/march").mkdir(parents=True)
        Path(folder, "inbox/lost+found").mkdir(mode=0o000)
        Path(folder, "inbox/march/t_1.csv").write_text("id\n")
        yield Path(folder)


@pytest.mark.long
def test_a_missing_inbox_fails_the_build_after_the_rest_is_published(project):
    project.declare(t=PAYMENTS, u=PAYMENTS | {"files": "drops/u/*.csv"})
    shutil.rmtree(project.root / "drops")

    assert "drops/u is missing" in project.load({"t_2026-03-01.csv": payments(2)}, exit=1)

    assert project.values("select count(*) from fct_t") == [2]
    assert "INBOX_UNREADABLE" in project.tieout("status", exit=1)
    [item] = items(project, "is_blocking")
    mend, _, build = item["next_command"].partition(" && ")
    subprocess.run(mend, shell=True, cwd=project.root, check=True)
    project.run(*build.split())
    project.tieout("status")


@pytest.mark.parametrize("pattern", ["inbox/**/t_*", "inbox/*/t_*", "inbox/**", "inbox/march/t_*"])
@pytest.mark.parametrize(
    ("closed", "mode"),
    [
        ("inbox", 0o000),
        ("inbox/march", 0o111),
        ("inbox/march", 0o444),
        ("inbox/march/t_1.csv", 0o000),
    ],
)
def test_whatever_hides_a_file_is_a_fault(root, pattern, closed, mode):
    feed = Feed("t", (), (), files=pattern)
    with as_another_user():
        offered, faults = look_into_inbox(root, feed, [feed])
    assert (faults, len(offered)) == ([], 1)
    (root / closed).chmod(mode)
    with as_another_user():
        offered, faults = look_into_inbox(root, feed, [feed])
    assert "Permission denied" in faults[0]["detail"]
    assert (faults[0]["is_blocking"], offered) == (True, {})


@pytest.mark.parametrize(
    ("link", "pattern"),
    [("drops", "drops/t_*"), ("inbox/t_2.csv", "inbox/t_*"), ("inbox/april", "inbox/*/t_*")],
)
def test_a_link_to_nothing_is_a_fault(root, link, pattern):
    (root / link).symlink_to(root / "unmounted")
    _, [fault] = look_into_inbox(root, Feed("t", (), (), files=pattern), [])
    assert (link in fault["detail"], fault["next_command"]) == (True, "tieout run")


def test_a_url_of_no_store_is_refused(project):
    project.declare(init=False, t=PAYMENTS | {"files": "sftp://feeds/t_*"})
    assert "sftp://, which is not supported" in project.tieout("init", exit=2)


def test_a_file_of_another_user_is_taken(root):
    path = root / "inbox/march/t_1.csv"
    os.utime(path, (0, 0))
    with as_another_user():
        assert list(finished_files([path])) == [path]


@pytest.mark.skipif(os.getuid() != 0, reason="It takes root to be two users.")
def test_another_users_upload_that_stalls_for_a_few_seconds_is_not_taken(root, monkeypatch):
    path = root / "inbox/march/t_1.csv"
    with path.open("a", buffering=1) as upload, as_another_user():
        monkeypatch.setattr("time.sleep", lambda seconds: seconds > 5 and upload.write("a\n"))
        assert finished_files([path]) == {}


@pytest.mark.parametrize(("mode", "shared"), [(0o700, 0), (0o750, 0o040), (0o711, 0o044)])
def test_a_folder_that_keeps_people_from_a_file_keeps_them_from_its_copy(root, mode, shared):
    (root / "inbox").chmod(mode)
    create_like(root / "copy", root / "inbox/march/t_1.csv")
    assert (root / "copy").stat().st_mode & 0o077 == shared


@pytest.mark.long
def test_signed_rows_are_no_more_readable_than_the_files_behind_them(project):
    dated = {"business_date": "day", "columns": PAYMENTS["columns"] | {"day": "date"}}
    project.declare(t=PAYMENTS | dated)
    for day, mode in ((1, 0o644), (2, 0o600)):
        project.drop({f"t_2026-03-0{day}.csv": f"id,amt,day\n{day},1,2026-03-01\n"})
        (project.root / f"inbox/t_2026-03-0{day}.csv").chmod(mode)
        project.build()
        project.tieout("close", "t", "2026-03", "--by", "finance")
    signed = sorted(project.root.glob("archive/dev/t/files/*_signed.parquet"))
    assert [path.stat().st_mode & 0o077 for path in signed] == [0o044, 0]


def test_copies_of_a_file_are_no_more_readable_than_it(landing):
    modes = {"t_2026-03-01.csv": 0o600, "t_2026-03-02.csv": 0o640, "t_2026-03-03.csv": 0o644}
    landing.declare(t=PAYMENTS).drop({n: payments(1, first=m) for n, m in modes.items()})
    for name, mode in modes.items():
        (landing.root / "inbox" / name).chmod(mode)

    landing.land()

    def shared(pattern):
        return sorted(path.stat().st_mode & 0o077 for path in landing.root.glob(pattern))

    assert shared("archive/dev/t/files/*") == [0o000, 0o040, 0o044]
    assert shared(".tieout/dev/t/records/*") == [0o000, 0o000, 0o040, 0o040, 0o044, 0o044]


@pytest.mark.skipif(os.getuid() != 0, reason="It takes root to give a file to another group.")
def test_a_copy_in_another_group_is_not_that_groups_to_read(root):
    source = root / "inbox/march/t_1.csv"
    os.chown(source, NOBODY, 1234)
    source.chmod(0o640)
    os.chown(root, NOBODY, -1)
    with as_another_user():
        create_like(root / "stranger", source)
    create_like(root / "member", source)
    found = [(root / name).stat() for name in ("stranger", "member")]
    assert [(status.st_gid == 1234, status.st_mode & 0o077) for status in found] == [
        (False, 0),
        (True, 0o040),
    ]
