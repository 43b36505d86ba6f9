#!/usr/bin/env node
// Runs this platform's binary. Only people come through here: the status line runs a copy of it.
"use strict";

const { spawnSync } = require("node:child_process");

const platform = `${process.platform}-${process.arch}`;
// Windows on ARM runs x64 programs.
const name = `plimsoll-${platform === "win32-arm64" ? "win32-x64" : platform}`;

function fail(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}

function binary() {
  if (!(name in require("./package.json").optionalDependencies)) {
    fail(`there is no prebuilt Plimsoll for ${platform}: build it with cargo`);
  }
  try {
    return require.resolve(`${name}/plimsoll${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    fail(`${name} is not installed: install plimsoll again, with its optional dependencies`);
  }
}

const { error, signal, status } = spawnSync(binary(), process.argv.slice(2), { stdio: "inherit" });
if (error) {
  fail(`cannot run ${name}: ${error.message}`);
}
if (signal) {
  process.kill(process.pid, signal);
}
process.exit(status);
