"""`shadercc watch` notices files that appear, move, disappear or are saved in several steps."""

import os
import shutil
import time

import pytest

from tests.support.builds.shader_projects import (
    shader,
    wait_for,
)
from tests.support.builds.watching import (
    USER,
    paths,
    save,
    watched_project,
    watching,
)

pytest.importorskip("watchfiles")
pytestmark = [pytest.mark.usefixtures("shaderc"), pytest.mark.skipif(os.name != "posix", reason="signals")]


@pytest.fixture
def project(tmp_path, monkeypatch):
    return watched_project(tmp_path, monkeypatch)


@pytest.mark.parametrize("place", ["fx/later/x.h", "../outside/not/yet/later/x.h"])
def test_an_include_in_a_folder_that_is_not_there_yet(project, place):
    project.write("fx/user.comp", shader("N", '#include "later/x.h"'))
    with watching(project, "fx/user.comp", "-I", "../outside/not/yet") as watch:
        for value in (5, 6):
            save(project, place, f"#define N {value}")
            assert watch.until(value)["changed"] == [place]


def test_a_shadowing_include_comes_and_goes(project):
    with watching(project) as watch:
        save(project, "fx/outer.h", "#define N 20")
        assert watch.until(20)["changed"] == ["fx/outer.h"]
        (project.folder / "fx/outer.h").unlink()
        assert watch.until(11)["changed"] == ["fx/outer.h"]


@pytest.mark.parametrize("name", ["fx/user.comp", "include/inner.h", "include", "fx"])
def test_deleted_and_restored(project, name):
    with watching(project, "fx/user.comp") as watch:
        (project.folder / name).rename("away")
        assert watch.event()["failing"] == ["fx/user.comp"]
        (project.folder / "away").rename(name)
        assert watch.event()["failing"] == []
        save(project, "include/inner.h", "#define N 12")
        watch.until(12)


def test_a_folder_that_is_replaced_as_by_a_checkout(project):
    with watching(project) as watch:
        for value in (12, 13):
            shutil.rmtree("include")
            project.write("include/outer.h", f"#define N {value}")
            watch.until(value)


def test_links_to_files_and_folders(project):
    for version in (1, 2):
        project.write(f"../v{version}/real.h", f"#define N {version}")
        (project.folder / f"../v{version}/outer.h").symlink_to("real.h")
    (project.folder / "current").symlink_to("../v1")
    with watching(project, "fx", "-I", "current") as watch:
        save(project, "../v1/real.h", "#define N 7")
        assert watch.until(7)["changed"] == ["current/outer.h"]
        (project.folder / "next").symlink_to("../v2")
        (project.folder / "next").replace("current")
        watch.until(2)
        save(project, "../v2/real.h", "#define N 8")
        watch.until(8)


def test_shaders_come_into_a_folder_and_go(project):
    project.write("fx/caf\udce9.txt", "a name that is not UTF-8")
    with watching(project, ".") as watch:  # which holds the outputs too
        save(project, "fx/new/deep/one.comp", shader(4))
        assert watch.until(4, "out/mobile/fx/new/deep/one.comp.glsl")["changed"] == ["fx/new/deep/one.comp"]
        (project.folder / "fx/caf\udce9.txt").unlink()
        save(project, "fx/new/deep/one.comp", "wrong")
        assert watch.event()["failing"] == ["fx/new/deep/one.comp"]
        shutil.rmtree("fx/new")
        event = watch.event()
        assert (event["changed"], event["errors"], event["failing"]) == (["fx/new/deep/one.comp"], [], [])
    assert not [name for name in project.outputs() if "/out/" in name]


def test_an_empty_folder_is_worth_watching(project):
    (project.folder / "empty").mkdir()
    with watching(project, "empty") as watch:
        save(project, "empty/a.comp", shader(4))
        watch.until(4, "out/mobile/empty/a.comp.glsl")


def test_a_save_in_two_steps_is_one_change(project):
    source = project.folder / "fx/user.comp"
    with watching(project) as watch:
        with source.open("w") as file:
            time.sleep(0.02)
            file.write(shader(2))
        assert paths(watch.event()) == USER
        source.rename("fx/user.comp~")
        time.sleep(0.02)
        source.write_text(shader(3))
        assert (paths(watch.event()), "= 3;" in project.read(USER[1])) == (USER, True)
        source.write_text("")
        assert watch.event()["failing"] == ["fx/user.comp"]


def test_an_edit_during_a_rebuild_to_a_file_not_yet_watched(project):
    project.write("../new/x.h", "#define N 1")
    with watching(project) as watch:
        save(project, "fx/user.comp", shader("N", '#include "../../new/x.h" // wait'))
        wait_for((project.folder / "waiting").exists)
        project.write("../new/x.h", "#define N 2")
        project.write("go", "")
        assert [watch.event()["changed"] for _ in range(2)] == [["fx/user.comp"], ["../new/x.h"]]
        assert "= 2;" in project.read(USER[1])


def test_a_burst_of_edits_ends_with_the_last_and_no_output_is_ever_half_written(project):
    with watching(project) as watch:
        for value in range(100, 200):
            project.write("include/inner.h", f"#define N {value}")
            assert project.read(USER[1]).endswith("}\n")
            time.sleep(0.003)
        watch.until(199)
