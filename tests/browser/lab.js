// Starts brood's real processes and a real Chromium.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";

const brood = join(import.meta.dirname, "../../build/bin/brood");

/** Unpacks a downloaded zip file into a folder, and gives the names of its files. */
export function unzip(file, folder) {
  execFileSync("python", ["-m", "zipfile", "--extract", file, folder]);
  return readdirSync(folder).sort();
}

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
      stdio: ["ignore", "pipe", "pipe"],
    });
    const ended = once(child, "close");
    let [log, out] = ["", ""];
    child.stdout.on("data", (piece) => (out += piece));
    const url = new Promise((resolve) => {
      child.stderr.on("data", (piece) => {
        log += piece;
        const found = (words[0] === "router" ? /router: (\S+)\n/ : /dashboard: (\S+)\n/).exec(log);
        if (found) resolve(found[1]);
      });
    });
    const program = {
      url: () => Promise.race([url, ended.then(() => Promise.reject(new Error(log)))]),
      async finish() {
        const [status] = await ended;
        if (status !== 0) throw new Error(log);
        return out;
      },
      signal: (signal) => child.kill(signal),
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

  /** A page with shorthands. `errors` gets what its scripts throw. */
  async newVisitor(options) {
    const page = await this.newPage(options);
    page.setDefaultTimeout(60_000);
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    return {
      page,
      errors,
      link: (name) => page.getByRole("link", { name, exact: true }),
      button: (name) => page.getByRole("button", { name, exact: true }),
      card: (name) => page.locator("section", { has: page.getByRole("heading", { name }) }),
      sees: (text) => page.getByText(text).first().waitFor(),
      stateIs: (word) => page.locator(".state", { hasText: word }).waitFor(),
      /** What a form says is wrong at the field with this label. */
      errorAt: (label) =>
        page.getByLabel(label, { exact: true }).locator("..").getByRole("alert").innerText(),
      width: () => page.evaluate(() => document.documentElement.scrollWidth),
    };
  }

  write(file, content) {
    writeFileSync(
      join(this.folder, file),
      typeof content === "string" ? content : JSON.stringify(content),
    );
  }

  async close() {
    await this.#browser?.close();
    for (const program of this.#programs.reverse()) await program.stop();
    rmSync(this.folder, { recursive: true });
  }
}
