// The sprite maker: its preview, and code that is the same as the command's.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { after, test } from "node:test";
import { PHONE, assertAccessible, launch, open, pixels, press } from "./support/browser.js";
import { serveSite, solderless } from "./support/site.js";

const [site, browser] = await Promise.all([serveSite(), launch()]);
after(() => browser.close().finally(site.close));

const PLANET = fileURLToPath(new URL("../sprites/planet.png", import.meta.url));
const lit = async (page) => (await pixels(page)).filter((colour) => colour !== 0).length;
const code = (page) => page.getByLabel("Code", { exact: true }).inputValue();
const says = (page, text) => page.getByText(text).waitFor();

async function openMaker(t, options) {
  const page = await open(t, browser, site.url, options);
  await page.getByRole("link", { name: "Make a sprite" }).click();
  await says(page, "planet.png, 480 × 240, becomes 64 × 32");
  return page;
}

test("the threshold changes the preview, and the code is the command's", async (t) => {
  const page = await openMaker(t);
  assert.equal(await code(page), solderless("sprite", PLANET));
  const counts = [];
  for (const threshold of ["40", "128", "200"]) {
    await page.getByLabel("Threshold").fill(threshold);
    counts.push(await lit(page));
    await says(page, ` ${counts.at(-1)} are lit`);
  }
  assert(counts[0] > counts[1] && counts[1] > counts[2], `${counts}`);

  await page.getByLabel("Add a dark outline").check();
  await page.getByLabel("Height").fill("20");
  await page.getByLabel("Language").selectOption("C header");
  const [file] = await Promise.all([page.waitForEvent("download"), press(page, "Save code")]);
  const options = "--threshold 200 --outline --height 20 --format c".split(" ");
  assert.equal(file.suggestedFilename(), "planet.h");
  assert.equal(readFileSync(await file.path(), "utf8"), solderless("sprite", PLANET, ...options));
});

test("a dropped JPEG opens, and a broken file leaves it alone", async (t) => {
  const page = await openMaker(t, PHONE);
  await page.evaluate(async () => {
    const canvas = new OffscreenCanvas(400, 200);
    Object.assign(canvas.getContext("2d"), { fillStyle: "#fff" }).fillRect(0, 0, 200, 200);
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([await canvas.convertToBlob({ type: "image/jpeg" })], "<b>half</b>.jpg"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  });
  await says(page, "<b>half</b>.jpg, 400 × 200, becomes 64 × 32 pixels. 1024 are lit.");

  const buffer = readFileSync(PLANET).subarray(0, 500);
  await page.getByLabel("Open an image").setInputFiles({ name: "cut.png", mimeType: "image/png", buffer });
  await says(page, "cut.png: The image is damaged or cut short");
  assert.equal(await lit(page), 1024);

  assert(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  await assertAccessible(page);
});
