// Times a report of many tests: `node measure.js REPORT.html WORDS`.

import { statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { withPage } from "./chromium.js";

const [file, words] = process.argv.slice(2);

await withPage(async (page) => {
  /** The page's clock, once its next frame has been drawn. */
  const drawn = () =>
    page.evaluate(async () => {
      await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
      return performance.now();
    });
  /** @param {() => Promise<unknown>} act */
  const timed = async (act) => {
    const start = await drawn();
    await act();
    return Math.round((await drawn()) - start);
  };
  await page.goto(pathToFileURL(file).href);
  const load = Math.round(await drawn());
  await page.getByRole("searchbox").focus();
  const filter = await timed(() => page.keyboard.insertText(words));
  const found = await page.getByRole("status").locator("span").first().textContent();
  const open = await timed(() => page.keyboard.press("Enter"));
  const size = (statSync(file).size / 1e6).toFixed(1);
  console.log(
    `${size} MB: loads in ${load} ms, finds ${found} in ${filter} ms, opens in ${open} ms`,
  );
});
