// In vitest's workers: selects and measures the cases of each file.
"use strict";

const { plan, sendHeartbeat, omittedAmong } = require("./channel.cjs");
const { casesOf } = require("./vitest-tasks.cjs");
const recorder = plan.measures ? require("./recorder.cjs") : undefined;

/**
 * Skips the omitted cases, and the suites that have nothing else to run, to spare their hooks.
 * @param {any} file
 */
function select(file) {
  const cases = casesOf(file).filter(({ test }) => test.mode === "run" || test.mode === "queued");
  const omitted = omittedAmong(cases);
  const emptied = new Set();
  const needed = new Set();

  for (const found of cases) {
    if (omitted.has(found)) found.test.mode = "skip";
    for (const suite of found.suites) (omitted.has(found) ? emptied : needed).add(suite);
  }
  for (const suite of emptied) if (!needed.has(suite)) suite.mode = "skip";
}

/** @param {any} OwnRunner the project's runner class, or vitest's */
function extend(OwnRunner) {
  return class extends OwnRunner {
    /** @type {InstanceType<typeof import("./recorder.cjs").Recording> | undefined} */
    #recording;

    /** @param {any} suite */
    async onBeforeRunSuite(suite) {
      if ("filepath" in suite) {
        select(suite);
        this.#recording = recorder && new recorder.Recording();
      }
      await super.onBeforeRunSuite?.(suite);
      this.#recording?.startSuite(suite);
    }

    /** @param {any} test */
    async onBeforeRunTask(test) {
      await super.onBeforeRunTask?.(test);
      if (test.mode !== "run" && test.mode !== "queued") return;
      sendHeartbeat();
      this.#recording?.startCase(test);
    }

    /** @param {any} test */
    async onAfterRunTask(test) {
      this.#recording?.endCase(test);
      await super.onAfterRunTask?.(test);
    }

    /** @param {any} suite */
    async onAfterRunSuite(suite) {
      if ("filepath" in suite) this.#recording?.send(casesOf(suite));
      await super.onAfterRunSuite?.(suite);
    }
  };
}

module.exports = { extend };
