// Adds sooner's parts to the configuration that jest has read, and keeps the project's own.
"use strict";

const { createRequire } = require("node:module");
const { plan } = require("./channel.cjs");
const { refuse } = require("./files.cjs");
const { attachEverywhere } = require("./jest-hook.cjs");

/** @param {any} config */
function adaptGlobal(config) {
  for (const option of ["watch", "watchAll", "listTests"])
    if (config[option]) refuse(`the option ${option} is not supported`);
  return Object.freeze({
    ...config,
    bail: plan.measures || plan.onlyLists ? 0 : config.bail,
    collectCoverage: false,
    coverageThreshold: undefined,
    maxWorkers: Math.min(config.maxWorkers, plan.mostWorkers || Infinity),
    passWithNoTests: config.passWithNoTests || plan.omittedFiles.length > 0,
    reporters: [
      ...(config.reporters ?? [["default", {}]]),
      [require.resolve("./jest-reporter.cjs"), {}],
    ],
    testSequencer: require.resolve("./jest-sequencer.cjs"),
  });
}

/** @param {string} script jest's own */
function attach(script) {
  const fromCli = createRequire(createRequire(script).resolve("jest-cli/package.json"));
  const fromCore = createRequire(fromCli.resolve("@jest/core"));
  const { version } = fromCli("./package.json");

  if (parseInt(version) < 29) refuse(`it is version ${version}, and 29 or later is needed`);
  // jest's script does this before it loads anything.
  process.env.NODE_ENV ??= "test";

  const jestConfig = fromCore("jest-config");
  const { readConfigs } = jestConfig;

  jestConfig.readConfigs = async (/** @type {unknown[]} */ ...args) => {
    const read = await readConfigs(...args);
    const { requireOrImportModule } = fromCore("jest-util");
    /** @type {string[]} */
    const runners = read.configs.map((/** @type {any} */ project) => project.testRunner);

    if (runners.some((runner) => runner.includes("jest-jasmine2")))
      refuse("its testRunner is jest-jasmine2, and only jest-circus can select cases");
    attachEverywhere(runners.map((runner) => require.resolve(runner)));
    module.exports.OwnSequencer = await requireOrImportModule(read.globalConfig.testSequencer);
    return { ...read, globalConfig: adaptGlobal(read.globalConfig) };
  };
}

module.exports = { attach, OwnSequencer: /** @type {any} */ (undefined) };
