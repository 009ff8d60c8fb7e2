// Starts brood's real processes and a real Chromium. bench/dashboard.js uses it too.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";

const brood = join(import.meta.dirname, "../../build/bin/brood");

export class Lab {
  folder = mkdtempSync(join(tmpdir(), "brood-browser-"));
  #programs = [];
  #browser;

  start(words, token = "") {
    const env = {
      ...process.env,
      BROOD_TOKEN: token,
      XDG_CACHE_HOME: this.folder,
      TMPDIR: this.folder,
    };
    const child = spawn(brood, words, {
      cwd: this.folder,
      env,
      stdio: ["ignore", "ignore", "pipe"],
    });
    const ended = once(child, "close");
    let log = "";
    const url = new Promise((resolve) => {
      child.stderr.on("data", (piece) => {
        log += piece;
        const found = /(?:router|dashboard): (\S+)\n/.exec(log);
        if (found) resolve(found[1]);
      });
    });
    const program = {
      url: () => Promise.race([url, ended.then(() => Promise.reject(new Error(log)))]),
      async finish() {
        const [status] = await ended;
        if (status !== 0) throw new Error(log);
      },
      stop: (signal) => (child.kill(signal), ended),
    };
    this.#programs.push(program);
    return program;
  }

  async newPage(options) {
    // Chromium's sandbox refuses to run as root.
    this.#browser ??= await chromium.launch({
      executablePath: process.env.BROOD_CHROMIUM || undefined,
      chromiumSandbox: process.getuid() !== 0,
    });
    return this.#browser.newPage(options);
  }

  async close() {
    await this.#browser?.close();
    for (const program of this.#programs.reverse()) await program.stop();
    rmSync(this.folder, { recursive: true });
  }
}
