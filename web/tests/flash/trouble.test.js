// What goes wrong between a page and a board: each ends in advice, and a retry works.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { PHONE, assertAccessible, launch, press, runFor } from "../support/browser.js";
import { assertHolds, assertSays, atDesk, desk, firmware, flashOf, foreignProgram, openDialog } from "../support/flashing.js";
import { linkTo, serveSite } from "../support/site.js";

const [site, browser] = await Promise.all([serveSite(), launch()]);
after(() => browser.close().finally(site.close));

const RUNNING = /is running it/;
const flash = (page) => page.getByRole("button", { name: /^(Flash the board|Try again|Flash again)$/ }).click();
const choose = (page, name, buffer) => page.getByLabel("My own file").setInputFiles({ name, mimeType: "application/octet-stream", buffer });

test("a probe that cannot be chosen, opened or claimed is explained, and released", async (t) => {
  const { page, rig } = await atDesk(t, browser, site, "cubes");
  await openDialog(page);
  const refusals = [
    [["choose", "NotFoundError"], /No LaunchPad was found.*DEBUG/],
    [["open", "SecurityError"], /udev rule.*raw-usb/],
    [["claim", "NetworkError"], /in use.*Close any other tab/],
  ];
  for (const [refusal, advice] of refusals) {
    await desk(page, { refusal });
    await flash(page);
    await assertSays(page, advice);
    assert.equal((await desk(page, { refusal: null })).isOpen, false);
  }
  await flash(page);
  await assertSays(page, RUNNING);
  await assertHolds(rig, "cubes");
});

test("Windows is sent to the maker's driver before Zadig", async (t) => {
  const { page } = await atDesk(t, browser, site, "synth", { options: { userAgent: "Mozilla/5.0 (Windows NT 10.0; Win64; x64)" } });
  await desk(page, { refusal: ["open", "SecurityError"] });
  await openDialog(page);
  await flash(page);
  await assertSays(page, /STSW-LINK009.*Zadig only if/);
});

for (const app of ["cubes", "synth"]) {
  test(`${app}: a wrong or protected chip is refused before anything is erased`, async (t) => {
    const { page, rig } = await atDesk(t, browser, site, app);
    await openDialog(page);
    for (const [fault, advice] of [["WrongChip", /but the board has.*Nothing was erased/], ["Protected", /protected.*Nothing was erased/]]) {
      await rig.call("hold", firmware(app).toString("hex"));
      await rig.call("inject", fault);
      await flash(page);
      await assertSays(page, advice);
      assert.equal((await rig.call("state")).erasures, 0);
    }
  });

  test(`${app}: unplugging, a cut in power and a hang each end, and a retry works`, async (t) => {
    const { page, rig } = await atDesk(t, browser, site, app);
    await openDialog(page);
    for (const fault of ["Unplug", "PowerCut", "Hang"]) {
      await rig.call("hold", firmware(app).fill(0, 0x5000).toString("hex"));
      await rig.call("inject", { [fault]: { at: 250 } });
      await flash(page);
      await assertSays(page, fault === "PowerCut" ? /Check its power/ : /Plug it in again/);
      await rig.call("replug");
      await flash(page);
      await assertSays(page, RUNNING);
      await assertHolds(rig, app);
    }
  });
}

test("a permission that is withdrawn in the middle counts as unplugging", async (t) => {
  const { page, rig } = await atDesk(t, browser, site, "synth");
  await openDialog(page);
  await page.evaluate(() => {
    const watcher = new MutationObserver(() => {
      if (!document.querySelector("dialog[open]").textContent.includes("Writing")) return;
      window.desk.isRevoked = true;
      watcher.disconnect();
    });
    watcher.observe(document.body, { subtree: true, characterData: true });
  });
  await flash(page);
  await assertSays(page, /disconnected.*Plug it in again/);
  await rig.call("replug");
  await flash(page);
  await assertSays(page, RUNNING);
  assert.equal((await desk(page)).choosers, 2);
  await assertHolds(rig, "synth");
});

test("a flash needs no timer or frame, as in a hidden tab, and goes on behind a closed dialog", async (t) => {
  const { page, rig } = await atDesk(t, browser, site, "synth");
  await openDialog(page);
  await page.evaluate(() => (window.setTimeout = window.requestAnimationFrame = () => 0));
  await flash(page);
  await press(page, "Close");
  await openDialog(page);
  await assertSays(page, RUNNING);
  await assertHolds(rig, "synth");
});

for (const route of ["USB", "Agent"]) {
  test(`${route}: somebody's firmware is offered before it is erased, and can be put back`, async (t) => {
    const holding = foreignProgram("cubes");
    const { page, rig } = await atDesk(t, browser, null, "cubes", { holding });
    await openDialog(page, route);
    if (route === "Agent") await page.getByText("The program that serves this page").waitFor();
    await flash(page);
    await assertSays(page, /5 KiB of firmware that is not a Solderless app/);
    assert.deepEqual(await rig.call("state").then(({ erasures, isRunning }) => [erasures, isRunning]), [0, true]);
    const [file] = await Promise.all([page.waitForEvent("download"), press(page, "Save a copy and flash")]);
    await assertSays(page, RUNNING);
    await assertHolds(rig, "cubes");

    await choose(page, file.suggestedFilename(), readFileSync(await file.path()));
    await page.getByText("This file replaces the Solderless loader").waitFor();
    await flash(page);
    await assertSays(page, RUNNING);
    assert((await flashOf(rig)).subarray(0, holding.length).equals(holding));

    // What was flashed from here is not asked about again.
    await choose(page, "next.bin", foreignProgram("cubes", 0x33));
    await page.getByText("next.bin").waitFor();
    await flash(page);
    await assertSays(page, RUNNING);
  });
}

test("a small program that was flashed over an app is not taken for that app", async (t) => {
  const holding = firmware("synth");
  foreignProgram("synth").copy(holding);
  const { page } = await atDesk(t, browser, site, "synth", { holding });
  await openDialog(page);
  await flash(page);
  await assertSays(page, /not a Solderless app/);
});

test("leave to erase one board's firmware does not hold for another's", async (t) => {
  const { page, rig } = await atDesk(t, browser, site, "synth", { holding: foreignProgram("synth") });
  await openDialog(page);
  await flash(page);
  await assertSays(page, /not a Solderless app/);
  await rig.call("hold", foreignProgram("synth", 0x11).toString("hex"));
  await press(page, "Erase it");
  await assertSays(page, /not a Solderless app/);
  assert.equal((await rig.call("state")).erasures, 0);
});

test("files that would not boot are refused, and so is the loader's place over the serial port", async (t) => {
  const { page } = await atDesk(t, browser, site, "synth", { options: PHONE });
  await openDialog(page, "Serial port");
  await choose(page, "<i>cut</i>.bin", firmware("synth").subarray(0, 60_000));
  await page.getByText("Cannot use <i>cut</i>.bin: this file is damaged or cut short").waitFor();
  await choose(page, "cubes.elf", firmware("cubes", "elf"));
  await page.getByText("outside the flash of the STM32L432KC").waitFor();

  const button = page.getByRole("button", { name: "Flash the board" });
  await choose(page, "mine.bin", foreignProgram("synth"));
  await page.getByText("which the serial port cannot do").waitFor();
  assert(await button.isDisabled());
  await assertAccessible(page);
  await choose(page, "synth.elf", firmware("synth", "elf"));
  await page.getByText("synth.elf").waitFor();
  assert(await button.isEnabled());
});

test("a serial port that is busy, silent or runs something else is told apart", async (t) => {
  const { page } = await atDesk(t, browser, site, "cubes");
  await openDialog(page, "Serial port");
  await desk(page, { refusal: ["open", "NetworkError"] });
  await flash(page);
  await assertSays(page, /Close any other tab.*dialout/);
  await desk(page, { refusal: null });
  for (const [output, advice] of [["", /No Solderless loader answers.*reset button/], ["68690a", /runs a program, but has no/]]) {
    await page.evaluate((output) => (window.desk.program = () => new Promise((resolve) => setTimeout(resolve, 50, output))), output);
    await flash(page);
    await assertSays(page, advice);
    assert.equal((await desk(page)).isPortOpen, false);
  }
  await press(page, "Install the loader");
  await flash(page);
  await assertSays(page, RUNNING);
});

test("a link touches no device, and a framed page has no Flash button", async (t) => {
  const { page } = await atDesk(t, browser, site, "cubes");
  const link = linkTo(site, "app = 'cubes'\nduration_ms = 5000");
  await page.goto(link);
  await runFor(page, 0.5);
  assert.deepEqual(await desk(page).then(({ choosers, isOpen, isPortOpen }) => [choosers, isOpen, isPortOpen]), [0, false, false]);
  await page.evaluate((src) => document.body.append(Object.assign(document.createElement("iframe"), { src })), link.replace("#", "index.html#"));
  await page.frameLocator("iframe").getByRole("button", { name: "Share" }).waitFor();
  assert.equal(await page.frameLocator("iframe").getByRole("button", { name: "Flash" }).count(), 0);
});
