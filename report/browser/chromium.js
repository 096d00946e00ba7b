// Opens a report in the Chromium that is on PATH.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

/**
 * Gives `use` a page, and afterwards throws if the page logged an error or asked for anything.
 * @param {(page: import("playwright-core").Page) => Promise<void>} use
 */
export async function withPage(use) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const executablePath = NAMES.flatMap((name) => folders.map((it) => join(it, name))).find(
    existsSync,
  );
  if (!executablePath) throw new Error(`none of ${NAMES.join(", ")} is on PATH`);
  const browser = await chromium.launch({
    executablePath,
    // Chromium does not start as root with its sandbox.
    chromiumSandbox: process.getuid?.() !== 0,
    args: ["--disable-gpu", "--disable-quic"],
  });
  try {
    const page = await browser.newPage({ viewport: { width: 1360, height: 860 } });
    /** @type {string[]} */
    const faults = [];
    page.on("pageerror", (error) => faults.push(String(error)));
    page.on("console", (it) => it.type() === "error" && faults.push(it.text()));
    page.on("request", (it) => it.isNavigationRequest() || faults.push(`asked for ${it.url()}`));
    await use(page).catch((error) => faults.push(error.stack));
    if (faults.length > 0) throw new Error(faults.join("\n"));
  } finally {
    await browser.close();
  }
}
