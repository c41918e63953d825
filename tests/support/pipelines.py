"""Plays the recipes of sooner-ci(7) on local folders, as GitHub Actions and GitLab would."""
import re
import shutil
from fnmatch import fnmatch

import yaml
from project import ROOT, SOONER, Project


def recipe(section):
    page = (ROOT / "man/sooner-ci.7").read_text()
    text = re.search(rf"^\.SH {section}\n.*?^\.nf\n(.*?)^\.fi$", page, re.M | re.S)[1]
    return yaml.safe_load(text.replace("\\-", "-"))


def copy(source, target):
    """A file or a folder, which is laid over what is there."""
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, dirs_exist_ok=True)
    else:
        shutil.copy(source, target)


class Service:
    """Each job gets a new folder. A part can be "killed" in its first test, or "lost" whole."""

    def __init__(self, origin):
        self.origin, self.root = origin, origin.outside / "service"
        self.folder_count = 0
        self.log = ""
        program = self.root / "bin/sooner"
        program.parent.mkdir(parents=True)
        program.write_text(f'#!/bin/sh\nexport SOONER_PID=$$\nexec "{SOONER}" "$@"\n')
        program.chmod(0o755)

    def new_folder(self):
        self.folder_count += 1
        folder = self.root / str(self.folder_count)
        folder.mkdir()
        return folder

    def machine(self, fate, image):
        """Only the image that the page describes has sooner."""
        machine = Project(self.new_folder(), self.origin.outside)
        machine.env.update(FATE=fate or "", TMPDIR=str(self.new_folder()))
        if "TEST_IMAGE" in image:
            machine.env["PATH"] = f"{self.root}/bin:{machine.env['PATH']}"
        return machine

    def clone(self, machine, branch, depth):
        machine.git("clone", "-q", "-b", branch, *([f"--depth={depth}"] if depth else []),
                    f"file://{self.origin.path}", ".")

    def shell(self, machine, script):
        done = machine.call("bash", "-ec", script, status=None)
        self.log += f"$ {script}\n{done.stdout}{done.stderr}"
        return done.returncode == 0

    def run(self, branch="main", fates=None, again=False):
        """Whether the pipeline is green. self.results has each job's own result."""
        self.results, self.log = {}, ""
        self.play(branch, fates or {}, again)
        return all(self.results.values())


class GitHub(Service):
    def __init__(self, origin):
        super().__init__(origin)
        self.caches, self.run_id = {}, 0

    @property
    def database(self):
        return list(self.caches.values())[-1]

    def play(self, branch, fates, again):
        self.attempt = self.attempt + 1 if again else 1
        if not again:
            self.run_id += 1
            self.artifacts = {}
        self.branch = branch
        for name, job in recipe("GITHUB ACTIONS")["jobs"].items():
            needed = self.results.get(job.get("needs"), True)
            values = {"github.event_name": "push" if branch == "main" else "pull_request",
                      "github.run_id": self.run_id, "github.run_attempt": self.attempt,
                      f"needs.{job.get('needs')}.result": "success" if needed else "failure"}
            if self.applies(job, needed, values):
                parts = job["strategy"]["matrix"]["part"] if "strategy" in job else [None]
                self.results[name] = all([
                    self.job(job, {**values, "matrix.part": part}, fates.get(part))
                    for part in parts])
        assert self.results["passed"] == self.results["test"]

    @staticmethod
    def applies(item, is_green, values):
        terms = item["if"].split(" && ") if "if" in item else []
        equations = [term.split(" == ") for term in terms if term != "always()"]
        return ((is_green or "always()" in terms)
                and all(f"'{values[name]}'" == value for name, value in equations))

    def job(self, job, values, fate):
        def expand(text):
            return re.sub(r"\$\{\{ (\S+) }}", lambda match: str(values[match[1]]), str(text))

        if fate == "lost":
            return False
        machine, is_green = self.machine(fate, job.get("container", "")), True
        for step in job["steps"]:
            if not self.applies(step, is_green, values):
                continue
            if "run" in step:
                is_green &= self.shell(machine, expand(step["run"]))
            else:
                action = re.fullmatch(r"actions/(.*)@v\d+", step["uses"])[1]
                inputs = {key.replace("-", "_"): expand(text) for key, text in step["with"].items()}
                getattr(self, re.sub("[-/]", "_", action))(machine, **inputs)
        return is_green

    def checkout(self, machine, fetch_depth="1"):
        self.clone(machine, self.branch, int(fetch_depth))
        if self.branch != "main":
            machine.git("checkout", "-q", "--detach", "origin/main")
            machine.git("merge", "-q", "--no-ff", "-m", "pull request", self.branch)

    def cache_restore(self, machine, path, key, restore_keys):
        found = [name for name in self.caches if name.startswith(restore_keys)]
        if found:
            copy(self.caches[key if key in found else found[-1]], machine.path / path)

    def cache_save(self, machine, path, key):
        """A key can be written only once, and a missing file is only warned of."""
        if key not in self.caches and (machine.path / path).exists():
            self.caches[key] = self.new_folder() / path
            copy(machine.path / path, self.caches[key])

    def upload_artifact(self, machine, name, path, overwrite=None, include_hidden_files=None):
        assert overwrite == "True" or name not in self.artifacts
        assert include_hidden_files == "True" or not path.startswith(".")
        self.artifacts[name] = self.new_folder()
        for file in machine.path.glob(path):
            copy(file, self.artifacts[name] / file.name)

    def download_artifact(self, machine, path, name=None, pattern=None):
        """A single artifact gets no folder of its own, even if a pattern found it."""
        found = [name] if name else [each for each in self.artifacts if fnmatch(each, pattern)]
        for each in found:
            copy(self.artifacts[each], machine.path / path / (each if len(found) > 1 else ""))


class GitLab(Service):
    @property
    def database(self):
        return self.root / "cache/sooner/sooner.db"

    def play(self, branch, fates, again):
        jobs = recipe("GITLAB")
        self.variables = {**jobs.pop("variables"), "CI_COMMIT_BRANCH": branch,
                          "CI_DEFAULT_BRANCH": "main"}
        self.artifacts = self.new_folder()
        stages, self.image = jobs.pop("stages"), jobs.pop("default")["image"]
        for name, job in sorted(jobs.items(), key=lambda item: stages.index(item[1]["stage"])):
            when = self.when(job)
            if when == "always" or (when == "on_success" and all(self.results.values())):
                earlier = self.new_folder()
                copy(self.artifacts, earlier)
                parts = range(1, job["parallel"] + 1) if "parallel" in job else [None]
                self.results[name] = all([self.job(job, part, earlier, fates.get(part))
                                          for part in parts])

    def when(self, job):
        for rule in job.get("rules", []):
            left, right = (self.variables[name[1:]] for name in rule["if"].split(" == "))
            if left == right:
                return rule.get("when", "on_success")
        return "never" if "rules" in job else "on_success"

    def job(self, job, part, earlier, fate):
        def lines(script):
            return script if isinstance(script, str) else "\n".join(script)

        def carry(paths, source, target):
            for path in paths:
                if (source / path).exists():
                    copy(source / path, target / path)

        if fate == "lost":
            return False
        machine = self.machine(fate, self.image)
        cache, artifacts = job.get("cache"), job.get("artifacts")
        variables = {**self.variables, "CI_NODE_INDEX": part, "CI_NODE_TOTAL": job.get("parallel")}
        machine.env.update({name: str(value) for name, value in variables.items()})
        self.clone(machine, variables["CI_COMMIT_BRANCH"], variables.get("GIT_DEPTH", 20))
        if cache and cache["policy"] == "pull":
            carry(cache["paths"], self.root / "cache" / cache["key"], machine.path)
        copy(earlier, machine.path)
        is_green = self.shell(machine, lines(job["script"]))
        self.shell(machine, lines(job.get("after_script", "")))
        if cache and cache["policy"] == "push" and is_green:
            carry(cache["paths"], machine.path, self.root / "cache" / cache["key"])
        if artifacts and (is_green or artifacts.get("when") == "always"):
            carry(artifacts["paths"], machine.path, self.artifacts)
        return is_green
