"""The recipes of sooner-ci(7), read from the page and run."""
import pytest
import scripted
from pipelines import GitHub, GitLab

TESTS = list("abcdef")
DIES = 'if [ "$FATE" = killed ]; then kill -KILL "$SOONER_PID"; fi'
BREAKS_B = {"cases/b": scripted.case("b", "exit 1")}


@pytest.fixture(params=[GitHub, GitLab])
def service(request, project):
    scripted.start(project, {name: scripted.case(function, DIES)
                             for name, function in zip(TESTS, "abcdaa")})
    project.commit({".sooner": scripted.SETTINGS.replace("ls cases", "ls cases | shuf")})
    return request.param(project)


def started(project):
    return sorted(scripted.started(project))


def ranked(service):
    return sorted(service.origin.ids("--db", service.database))


def propose(project, files):
    project.git("checkout", "-q", "-B", "topic", "main")
    project.commit(files)
    project.git("checkout", "-q", "main")


def test_an_empty_cache_runs_every_test_once(service, project):
    propose(project, BREAKS_B)
    assert not service.run("topic")
    assert started(project) == TESTS, service.log
    assert service.run(), service.log
    assert started(project) == ranked(service) == TESTS


def test_a_dead_part_is_red_and_hides_no_test(service, project):
    assert service.run(), service.log
    scripted.edit(project, "a")
    project.commit({})
    for fates in dict.fromkeys([1, 2, 3, 4], "lost"), {1: "killed", 3: "lost"}:
        assert not service.run(fates=fates)
        assert service.results["merge"], service.log
        assert ranked(service) == TESTS
    scripted.edit(project, "a", "b", "c", "d")
    assert scripted.reaching(project, "--db", service.database) == TESTS


def test_parts_that_die_in_the_first_run(service, project):
    for fates in dict.fromkeys([1, 2, 3, 4], "lost"), {1: "killed", 3: "lost"}:
        assert not service.run(fates=fates)
        assert service.results["merge"], service.log
    started(project)
    propose(project, {"notes.txt": "1"})
    assert service.run("topic"), service.log
    assert started(project) == TESTS
    assert service.run(again=True), service.log
    assert ranked(service) == TESTS


def test_a_red_commit_stays_red_until_it_passes(service, project):
    project.commit({"cases/b": scripted.case("b", 'test -e "$HOME/mended"')})
    for again in False, True:
        assert not service.run(again=again)
        assert service.results["merge"], service.log
    project.report("mended", "")
    assert not service.run(again=True), "the other parts know only of the failure"
    assert service.run(again=True), service.log
    started(project)
    project.sooner("--db", service.database, "collect", "--fail-on", "failed")
    assert started(project) == []


def test_a_squashed_pull_request(service, project):
    assert service.run(), service.log
    started(project)
    scripted.edit(project, "c")
    propose(project, {"cases/f": None, "cases/g": scripted.case("d")})
    assert service.run("topic"), service.log
    assert started(project) == list("abcdeg")

    project.git("merge", "-q", "--squash", "topic")
    project.commit({})
    project.git("branch", "-D", "topic")
    assert service.run(), service.log
    assert ranked(service) == list("abcdeg")
    scripted.edit(project, "d")
    assert scripted.reaching(project, "--db", service.database) == ["d", "g"]
    propose(project, BREAKS_B)
    assert not service.run("topic")


def test_only_a_database_may_be_an_empty_file(calc):
    whole = calc.path / ".git/sooner/sooner.db"
    calc.sooner("--db", "../all.db", "import", calc.report("part.db", ""), whole)
    assert calc.ids("--db", "../all.db") == calc.ids()
    calc.sooner("import", calc.report("results.xml", ""), status=3)
