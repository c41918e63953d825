// Starts vitest as its command line would, with sooner's parts beside the project's own.
"use strict";

const fs = require("node:fs");
const Module = require("node:module");
const { pathToFileURL } = require("node:url");
const { plan } = require("./channel.cjs");
const { arrange, reportStart, reportEnd, reportRunEnd, refuse } = require("./files.cjs");
const { casesOf, suitesOf } = require("./vitest-tasks.cjs");

/** @param {any} task */
function errorsOf(task) {
  const errors = task.result?.state === "fail" ? (task.result.errors ?? []) : [];

  return errors
    .map((/** @type {any} */ error) => `${error.stack ?? error.message}\n${error.diff ?? ""}\n`)
    .join("")
    .replace(/^\s+at .*\/node_modules\/.*\n/gm, "");
}

/**
 * @param {any} test
 * @returns {import("./files.cjs").CaseResult["verdict"]}
 */
function verdictOf({ result }) {
  if (result?.state === "pass") return result.retryCount ? "flaky" : "pass";
  return result?.state === "fail" ? "fail" : "skip";
}

/**
 * Makes a project's workers use vitest-cases.cjs. vitest takes a runner only as a module.
 * @param {any} config
 * @param {string} path of the module to write
 * @param {boolean} hasRunnersModule
 */
function extendRunner(config, path, hasRunnersModule) {
  const builtIn = hasRunnersModule
    ? 'import { VitestTestRunner as Runner } from "vitest/runners";'
    : 'import { TestRunner as Runner } from "vitest";';

  fs.writeFileSync(
    path,
    `import { createRequire } from "node:module";
${config.runner ? `import Runner from ${JSON.stringify(config.runner)};` : builtIn}
export default createRequire(${JSON.stringify(__filename)})("./vitest-cases.cjs").extend(Runner);
`,
  );
  config.runner = fs.realpathSync(path);
}

class Reporter {
  /** @type {any} */
  #vitest;
  #reported = new Set();

  /** @param {string} version */
  constructor(version) {
    this.hasRunnersModule = /^(3|4\.0)\./.test(version);
  }

  /** @param {any} vitest */
  onInit(vitest) {
    const { config, projects } = vitest;

    this.#vitest = vitest;
    if (plan.mostWorkers && !config.maxWorkers) {
      config.maxWorkers = plan.mostWorkers;
      config.minWorkers = 1;
    }
    config.sequence.sequencer = class extends config.sequence.sequencer {
      /** @param {{moduleId: string}[]} files */
      async sort(files) {
        const kept = arrange(
          await super.sort(files),
          (/** @type {{moduleId: string}} */ file) => file.moduleId,
        );

        // Only then, since the option also lets an empty file or suite pass.
        if (!kept.length) config.passWithNoTests = true;
        return kept;
      }
    };
    for (const [index, project] of projects.entries()) {
      if (project.config.browser?.enabled) refuse("browser mode is not supported");
      const path = `${process.env.SOONER_PLAN}-runner${index}.mjs`;

      extendRunner(project.config, path, this.hasRunnersModule);
      // Vite loads no file from outside the project unless it is told to.
      project.vite.config.server.fs.allow.push(project.config.runner);
    }
  }

  /** @param {{moduleId: string}} module */
  onTestModuleQueued(module) {
    reportStart(module.moduleId);
  }

  /** @param {{moduleId: string, task: any}} module */
  onTestModuleEnd({ moduleId, task }) {
    if (this.#reported.has(task.id)) return;
    this.#reported.add(task.id);

    const cases = casesOf(task).map(({ name, test }) => ({
      name,
      verdict: verdictOf(test),
      seconds: (test.result?.duration ?? 0) / 1000,
      output: errorsOf(test),
    }));

    reportEnd(moduleId, cases, suitesOf(task).map(errorsOf).join(""));
  }

  /** @param {any[]} modules */
  onTestRunEnd(modules) {
    const { bail } = this.#vitest.config;
    const tests = modules.flatMap((module) => casesOf(module.task));

    // A file that fails before it is collected has had no end.
    for (const module of modules) if (module.state() === "failed") this.onTestModuleEnd(module);
    reportRunEnd(bail > 0 && tests.filter(({ test }) => verdictOf(test) === "fail").length >= bail);
  }
}

/**
 * A plug-in of Vite that adds the reporter. An option could only replace the project's reporters.
 * @param {Reporter} reporter
 */
function reporterPlugin(reporter) {
  return {
    name: "sooner",
    config: {
      order: "post",
      handler(/** @type {any} */ config) {
        config.test ??= {};
        config.test.reporters = [...[config.test.reporters ?? "default"].flat(), reporter];
      },
    },
  };
}

/** @param {string} script vitest's own */
async function start(script) {
  const fromVitest = Module.createRequire(script);
  const { version } = fromVitest("./package.json");

  if (parseInt(version) < 3) refuse(`it is version ${version}, and 3 or later is needed`);
  if (["bench", "list", "init"].includes(process.argv[2]))
    refuse(`"${process.argv[2]}" runs no tests`);

  const { parseCLI, startVitest } = await import(
    pathToFileURL(fromVitest.resolve("vitest/node")).href
  );
  const { filter, options } = parseCLI(["vitest", ...process.argv.slice(2)]);
  const { exclude, reporter: named, ...others } = options;
  const reporter = new Reporter(version);

  if (options.mergeReports) refuse("--merge-reports runs no tests");
  // What vitest's command line does between parsing and starting.
  if (exclude) others.cliExclude = [exclude].flat();
  if (filter.some((/** @type {string} */ text) => text.includes(":")))
    others.includeTaskLocation ??= true;
  if (typeof others.typecheck?.only === "boolean") others.typecheck.enabled ??= true;
  if (plan.measures || plan.onlyLists) others.bail = 0;
  if (named) others.reporters = [...[named].flat(), reporter];

  const vitest = await startVitest(
    ...(parseInt(version) < 5 ? ["test"] : []),
    filter,
    { ...others, run: true, watch: false, coverage: { enabled: false } },
    { plugins: named ? [] : [reporterPlugin(reporter)] },
  );

  await vitest.exit();
}

/** @param {string} script vitest's own, which Node is about to run */
function attach(script) {
  Module.runMain = () => void start(script);
}

module.exports = { attach };
