// Written by `spot_diff_bench capture-script`.
// It needs nothing but Playwright. Run that command again to update it.
const { createHash } = require("node:crypto");
const { mkdir, writeFile } = require("node:fs/promises");
const { dirname } = require("node:path");

const READ_PAGE = "read_page.js";

/**
 * Saves a screenshot, and beside it the elements that it shows, from which `diff` names a change's cause.
 *
 * @param {import("@playwright/test").Page} page
 * @param {string} path Of the screenshot, a PNG. The elements go in a file of that name with `.elements` added.
 * @param {import("@playwright/test").PageScreenshotOptions} [options] Such as `fullPage`, `mask` and `clip`.
 * @returns {Promise<Buffer>} The screenshot.
 */
async function capturePage(page, path, options = {}) {
  if (!page?.mainFrame) throw new TypeError("Give a Playwright page. For a part of it, give clip.");
  if (!/\.png$/i.test(path) || (options.type ?? "png") !== "png") {
    throw new TypeError(`Only a PNG keeps every pixel. End ${path} with .png, and give no other type.`);
  }
  const { fullPage, clip, scale, style, animations } = options;
  const reader = await page.evaluateHandle(
    `(${READ_PAGE})(${JSON.stringify({ fullPage, clip, scale, style, animations })})`,
  );
  try {
    const image = await page.screenshot(options);
    const masked = (await Promise.all((options.mask ?? []).map((locator) => locator.elementHandles()))).flat();
    const masks = (await Promise.all(masked.map((element) => element.boundingBox()))).filter(Boolean);
    const digest = createHash("sha256").update(image).digest("hex");
    const elements = await reader.evaluate((reader, given) => reader.read(given[0], given[1]), [digest, masks]);
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, image);
    await writeFile(`${path}.elements`, elements);
    return image;
  } finally {
    await reader.evaluate((reader) => reader.stop());
    await reader.dispose();
  }
}

exports.capturePage = capturePage;
