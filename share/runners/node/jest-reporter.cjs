// Passes jest's results on.
"use strict";

const { caseNamer } = require("./channel.cjs");
const { reportStart, reportEnd, reportRunEnd } = require("./files.cjs");

/**
 * @param {any} result of one case
 * @returns {import("./files.cjs").CaseResult["verdict"]}
 */
function verdictOf({ status, invocations }) {
  if (status === "passed") return invocations > 1 ? "flaky" : "pass";
  return status === "failed" ? "fail" : "skip";
}

module.exports = class {
  /** @param {{bail: number}} config */
  constructor(config) {
    this.bail = config.bail;
  }

  /** @param {{path: string}} test */
  onTestFileStart(test) {
    reportStart(test.path);
  }

  /**
   * @param {{path: string}} test
   * @param {any} file its results
   */
  onTestFileResult(test, file) {
    // A project's own `runner`, such as one that lints, does not go through jest-cases.cjs.
    const nameOf = caseNamer(test.path);
    const cases = file.testResults.map((/** @type {any} */ result) => ({
      name: result.soonerName ?? nameOf([...(result.ancestorTitles ?? []), result.title]),
      verdict: verdictOf(result),
      seconds: (result.duration ?? 0) / 1000,
      output: (result.failureMessages ?? []).join("\n"),
    }));

    reportEnd(
      test.path,
      cases,
      file.testExecError ? file.failureMessage || "The file failed." : "",
    );
  }

  /**
   * @param {unknown} _contexts
   * @param {{numFailedTests: number}} results
   */
  onRunComplete(_contexts, results) {
    reportRunEnd(this.bail > 0 && results.numFailedTests >= this.bail);
  }
};
