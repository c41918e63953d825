// Runs a file through the project's own testRunner, and selects and measures its cases.
"use strict";

const { plan, sendHeartbeat, caseNamer, omittedAmong } = require("./channel.cjs");
const recorder = plan.measures ? require("./recorder.cjs") : undefined;

/**
 * @param {any} block of jest-circus: a describe, or the whole file
 * @param {any[]} outer the blocks around it
 * @returns {{test: any, suites: any[], titles: string[]}[]}
 */
function casesOf(block, outer = []) {
  const suites = [...outer, block];

  return block.children.flatMap((/** @type {any} */ child) =>
    child.type === "test"
      ? { test: child, suites, titles: [...suites.slice(1), child].map(({ name }) => name) }
      : casesOf(child, suites),
  );
}

/** @param {{hooks: {type: string}[]}} block */
function hasBeforeAll(block) {
  return block.hooks.some(({ type }) => type === "beforeAll");
}

/**
 * jest 29 takes some snapshots of skipped cases for obsolete, such as those with a hint. It would
 * then fail with --ci, and delete them with -u.
 * @param {any} global of the test file
 */
function keepUncheckedSnapshots(global) {
  global[Symbol.for("$$jest-matchers-object")]?.state?.snapshotState?._uncheckedKeys?.clear();
}

/** Follows the events of jest-circus in one file. */
class FileObserver {
  /** @type {Map<object, string>} by case */
  #names = new Map();
  /** @type {any} */
  #root;
  /** @type {InstanceType<typeof import("./recorder.cjs").Recording> | undefined} */
  #recording;

  /**
   * @param {string} path
   * @param {any} environment
   */
  constructor(path, environment) {
    this.environment = environment;
    this.nameOf = caseNamer(path);
  }

  /** @param {any} root */
  #select(root) {
    const cases = casesOf(root).map((found) => ({ ...found, name: this.nameOf(found.titles) }));
    const omitted = omittedAmong(cases);

    this.#root = root;
    this.#recording = recorder && new recorder.Recording();
    if (omitted.size) keepUncheckedSnapshots(this.environment.global);
    for (const found of cases) {
      const { test, name } = found;
      this.#names.set(test, name);
      if (omitted.has(found)) test.mode = "skip";
      // jest 29 starts these before it announces them.
      else if (test.concurrent) this.#recording?.startCase(test);
    }
  }

  /**
   * @param {any} event
   * @param {any} state
   */
  handle(event, state) {
    if (event.name === "run_start") this.#select(state.rootDescribeBlock);
    else if (event.name === "run_describe_start" && hasBeforeAll(event.describeBlock))
      this.#recording?.startSuite(event.describeBlock);
    else if (event.name === "test_done") this.#recording?.endCase(event.test);
    else if (event.name === "test_started") {
      sendHeartbeat();
      this.#recording?.startCase(event.test);
    }
  }

  /** @param {any[]} results of the cases, in the order in which they ran */
  finish(results) {
    const cases = (this.#root ? casesOf(this.#root) : []).map((found) => ({
      ...found,
      name: this.#names.get(found.test) ?? this.nameOf(found.titles),
    }));
    /** @type {Map<string, string[]>} */
    const namesByTitles = new Map();

    for (const { titles, name } of cases)
      namesByTitles.set(titles.join("\0"), [...(namesByTitles.get(titles.join("\0")) ?? []), name]);
    for (const result of results)
      result.soonerName = namesByTitles
        .get([...result.ancestorTitles, result.title].join("\0"))
        ?.shift();
    this.#recording?.send(cases);
    recorder?.dropOldCounters();
  }
}

/**
 * @param {Function} ownRunner
 * @param {unknown} globalConfig
 * @param {unknown} config
 * @param {any} environment
 * @param {any} runtime
 * @param {string} path
 * @param {unknown[]} rest
 */
async function runFile(ownRunner, globalConfig, config, environment, runtime, path, ...rest) {
  const observer = new FileObserver(path, environment);
  const { handleTestEvent } = environment;
  const { transformJson } = runtime;

  environment.handleTestEvent = (/** @type {any} */ event, /** @type {any} */ state) => {
    observer.handle(event, state);
    return handleTestEvent?.call(environment, event, state);
  };
  // jest reads an imported JSON file past fs, and only once for all test files.
  if (recorder && transformJson)
    runtime.transformJson = (/** @type {unknown[]} */ ...args) => {
      recorder.noteOpened(args[0]);
      return transformJson.apply(runtime, args);
    };

  const result = await ownRunner(globalConfig, config, environment, runtime, path, ...rest);

  observer.finish(result.testResults);
  return result;
}

/** @param {Function} ownRunner */
function observed(ownRunner) {
  return runFile.bind(undefined, ownRunner);
}

module.exports = { observed };
