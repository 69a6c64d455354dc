// A real board's log, watches and trace in the page, and the console for other programs.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { assertAccessible, launch, press, runFor } from "../support/browser.js";
import { assertSays, atDesk, desk, firmware, openDialog } from "../support/flashing.js";
import { show } from "../support/instruments.js";
import { linkTo, serveSite } from "../support/site.js";

const [site, browser] = await Promise.all([serveSite(), launch()]);
after(() => browser.close().finally(site.close));

/** Renode runs many times slower than a board. */
const SLOWLY = { timeout: 200_000 };
const boardShows = (page, text) =>
  page.getByLabel("The real board's watches").locator("div", { hasText: new RegExp(`^${text}$`) }).waitFor(SLOWLY);

test("a connected board is watched, played, traced, and flashed through the same port", async (t) => {
  const { page, rig } = await atDesk(t, browser, site, "cubes&lives=2", { holding: firmware("cubes") });
  await rig.call("exchange", "");
  await page.getByRole("tab", { name: "Real board" }).click();
  await press(page, "Connect");
  await boardShows(page, "statestart");
  await page.getByText("It runs Cube Game with seed").waitFor();

  await page.getByRole("tab", { name: "Help" }).click();
  await page.keyboard.down("KeyJ");
  await page.getByRole("tab", { name: "Real board" }).click();
  await boardShows(page, "stateplaying");
  await page.keyboard.up("KeyJ");
  await boardShows(page, "lives5");
  await press(page, "Capture a trace");
  await page.getByRole("rowheader", { name: "producer" }).waitFor(SLOWLY);
  await press(page, "Show it in the instruments");
  await page.locator(".chart li", { hasText: "producer" }).waitFor();
  await show(page, "Tasks");
  await page.locator(".desk tr", { hasText: /^producer410.ms/ }).getByRole("button", { name: /^\d+\.?\d*.µs$/ }).waitFor();
  await assertAccessible(page);

  await openDialog(page, "Serial port");
  await press(page, "Flash the board");
  await assertSays(page, /running it\. 1 of \d+ pages/);
  await press(page, "Watch it live");
  await boardShows(page, "statestart");
  await page.keyboard.down("KeyJ");
  await boardShows(page, "lives2");
  assert.equal((await desk(page)).choosers, 1);

  await page.getByRole("link", { name: "front page" }).click();
  await page.waitForFunction(() => !window.desk.isPortOpen);
});

/** A program at 9,600 baud that greets once, and echoes. At other rates it is not heard. */
function echoer() {
  let greeting = new TextEncoder().encode("<b>héllo</b>\r\n").toHex();
  window.desk.program = async (_, sent) => {
    const { baudRate } = window.desk;
    await new Promise((resolve) => setTimeout(resolve, 10));
    if (baudRate !== 9600) return "";
    // A byte at a time, which splits a character.
    const first = greeting.slice(0, 2);
    greeting = greeting.slice(2);
    return first + sent;
  };
}

test("another program gets a console, which outlives noise and says when it is unplugged", async (t) => {
  const { page } = await atDesk(t, browser, site, "synth");
  await page.evaluate(echoer);
  await page.getByRole("tab", { name: "Real board" }).click();
  await press(page, "Connect");
  await page.getByLabel("Baud rate").selectOption("9600");
  await page.getByText("<b>héllo</b>").waitFor();
  await page.evaluate(() => window.desk.upset("FramingError"));
  await page.getByLabel("A line to send").fill("ping");
  await page.keyboard.press("Enter");
  await page.getByText("ping").waitFor();
  assert.equal(await page.getByLabel("Console").textContent(), "<b>héllo</b>\nping\n");

  await page.evaluate(() => window.desk.upset("NetworkError"));
  await page.getByText("The board was disconnected").waitFor();
  await press(page, "Connect");
  await page.getByLabel("Console").waitFor();
});

test("a link's inputs never reach a connected board", async (t) => {
  const { page, rig } = await atDesk(t, browser, site, "cubes", { holding: firmware("cubes") });
  await rig.call("exchange", "");
  const presses = Array.from({ length: 2000 }, (_, step) => `{ at_ms = ${100 * step}, ${step % 2 ? "release" : "press"} = "button2" }`);
  await page.goto(linkTo(site, `app = "cubes"\nduration_ms = 200000\ninput = [${presses}]`));
  await page.getByRole("button", { name: "Take over" }).waitFor();
  await page.getByRole("tab", { name: "Real board" }).click();
  await press(page, "Connect");
  await page.getByText("It runs Cube Game").waitFor(SLOWLY);
  await desk(page, { sent: "" });
  await runFor(page, 1);
  assert.equal((await desk(page)).sent, "");
});
