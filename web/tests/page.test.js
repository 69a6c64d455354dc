// The page around the game: transport, sharing, layout, and all that can go wrong.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { PHONE, assertAccessible, launch, open, pitches, press, runFor, share, takeSound, watchBecomes } from "./support/browser.js";
import { linkTo, runOnCommandLine, serveSite, trials } from "./support/site.js";

const [site, browser] = await Promise.all([serveSite({ cartridges: { trials: readFileSync(trials) } }), launch()]);
after(() => browser.close().finally(site.close));

const trialLink = (trial) =>
  linkTo(site, `app = "trials"\nduration_ms = 600_000\nparams.trial = "${trial}"`, "--cartridge", trials);
const isSilent = (samples) => samples.length > 0 && samples.every((sample) => sample === 0);

/** What is played in a quarter of a second, once the last change has taken effect. */
async function listen(page) {
  await page.waitForTimeout(300);
  await takeSound(page);
  await page.waitForTimeout(250);
  return takeSound(page);
}

async function openTone(t) {
  const page = await open(t, browser, trialLink("tone"));
  await page.getByRole("heading", { name: "Trials" }).click();
  await page.getByRole("button", { name: "Mute" }).waitFor();
  while (isSilent(await listen(page)));
  return page;
}

test("pause stops time and sound, mute stops only sound, and reset starts again", async (t) => {
  const page = await openTone(t);
  const clock = () => page.locator(".clock").textContent();
  assert(Math.abs(pitches(await listen(page))[0] - 440) < 3);

  await page.keyboard.press("KeyP");
  assert(isSilent(await listen(page)));
  const pausedAt = await clock();
  await page.waitForTimeout(400);
  assert.equal(await clock(), pausedAt);
  await press(page, "Resume");

  await press(page, "Mute");
  assert(isSilent(await listen(page)));
  await runFor(page, 2);
  const resetAt = await clock();
  await press(page, "Reset");
  await page.waitForFunction((before) => document.querySelector(".clock").textContent < before, resetAt);
  assert(isSilent(await listen(page)), "a reset does not unmute");
  await page.keyboard.press("KeyM");
  assert(!isSilent(await listen(page)));
});

test("sound goes on while the page is blocked", async (t) => {
  const page = await openTone(t);
  await page.evaluate(() => {
    for (const start = Date.now(); Date.now() - start < 5000; );
  });
  const samples = await takeSound(page);
  assert(samples.filter((sample) => sample !== 0).length > samples.length / 2);
  await runFor(page, 0.5);
  assert.equal(await page.locator(".notice").count(), 0, "a blocked page does not blame the app");
});

test("a panic or an endless loop shows its task and message, and the page stays usable", async (t) => {
  const cases = {
    panic: /task clumsy panicked at .*faults\.rs:\d+: dropped 3 <b>plates<\/b>/,
    endless_loop: /task spinner is in an endless loop/,
    recursion: /task diver overflowed its stack/,
    deadlock: /Deadlock at 30 ms: diner #3 waits for fork 0/,
  };
  const page = await open(t, browser, site.url);
  for (const [trial, message] of Object.entries(cases)) {
    await page.goto(trialLink(trial));
    await page.getByRole("alert").getByText(message).waitFor();
  }
  await page.goto(trialLink("panic"));
  await page.getByRole("tab", { name: "Log" }).click();
  await page.getByText("<img src=x>").waitFor();
  await page.getByText("The app stopped").waitFor();
  assert(isSilent(await listen(page)), "the buzzer was sounding when the app panicked");
  assert.match(runOnCommandLine((await share(page)).link, "--cartridge", trials).fault.reason, /plates/);
  await page.keyboard.press("Escape");

  await press(page, "Play it yourself");
  await page.getByRole("button", { name: "Start again" }).waitFor();
  await page.getByRole("tab", { name: "Settings" }).click();
  await page.getByLabel("trial").selectOption("deadlines");
  await press(page, "Restart with these");
  await runFor(page, 1);
  assert.equal(await page.locator(".notice").count(), 0);
});

test("the log shows each line once, and a new run has a new log", async (t) => {
  const page = await open(t, browser, trialLink("panic"));
  await page.getByRole("tab", { name: "Log" }).click();
  await page.getByText("The app stopped").waitFor();
  const lines = page.locator(".log li");
  const [logged, oldLine] = [await lines.allTextContents(), await lines.first().elementHandle()];
  assert.equal(logged.filter((line) => line.includes("<img src=x>")).length, 1);
  await press(page, "Watch again");
  await oldLine.waitForElementState("hidden");
  await page.getByText("The app stopped").waitFor();
  assert.deepEqual(await lines.allTextContents(), logged);
});

test("a cartridge that hangs outside the meter is ended", async (t) => {
  const page = await openTone(t);
  page.workers()[0].evaluate("for (;;);").catch(() => {});
  await page.getByText("stopped answering").waitFor();
  await press(page, "Watch again");
  await runFor(page, 0.5);
});

test("a link that is cut short, altered or oversized says so and plays nothing", async (t) => {
  const link = linkTo(site, `app = "cubes"\nduration_ms = 1000`);
  const cases = [
    [link.slice(0, -5), "cut short"],
    [link.replace("WN1", "WN2"), "altered"],
    [`${site.url}#ru`, "cut short"],
    [link + "A".repeat(1_000_000), "too long"],
    [`${site.url}#nonsense`, "holds no run"],
    [`${site.url}#play=cubs`, 'did you mean "cubes"?'],
  ];
  const page = await open(t, browser, site.url);
  for (const [url, cause] of cases) {
    await page.goto(url);
    await page.getByRole("alert").getByText(cause).waitFor();
    assert.equal(await page.locator("canvas").count(), 0);
  }
});

test("Share uses the public address, and says when there is none", async (t) => {
  const published = await serveSite({ publicUrl: "https://example.org/lab/" });
  t.after(published.close);
  for (const [host, base, isLocal] of [[site, site.url, true], [published, "https://example.org/lab/", false]]) {
    const page = await open(t, browser, `${host.url}#play=cubes`, { permissions: ["clipboard-read", "clipboard-write"] });
    await watchBecomes(page, "state", "start");
    const { link, text } = await share(page);
    assert(link.startsWith(`${base}#run=`), link);
    assert.equal(text.includes("only on this computer"), isLocal);
    await press(page, "Copy link");
    await page.getByText("Copied.").waitFor();
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), link);
    await press(page, "Close");
    await runFor(page, 0.2);
  }
});

test("the first playable frame takes at most 300 kB", async (t) => {
  const fresh = await serveSite();
  t.after(fresh.close);
  await watchBecomes(await open(t, browser, `${fresh.url}#play=cubes`), "state", "start");
  assert(fresh.sent <= 300_000, `${fresh.sent} bytes`);
});

test("every screen fits, scales the display by whole pixels, and passes axe", async (t) => {
  const screens = [
    PHONE,
    { ...PHONE, viewport: { width: 740, height: 360 }, deviceScaleFactor: 3, colorScheme: "dark" },
    { viewport: { width: 1280, height: 720 }, deviceScaleFactor: 1.25, colorScheme: "dark" },
    { viewport: { width: 1920, height: 1080 }, reducedMotion: "reduce" },
  ];
  for (const screen of screens) {
    const page = await open(t, browser, site.url, screen);
    const check = async () => {
      await assertAccessible(page);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), screen.viewport.width);
      const scale = ((await page.locator("canvas").first().boundingBox()).width * (screen.deviceScaleFactor ?? 1)) / 128;
      assert(scale > 2 && Math.abs(scale - Math.round(scale)) < 0.001, `the display is scaled by ${scale}`);
    };
    await page.getByRole("heading", { name: "Cube Game" }).waitFor();
    await page.getByRole("heading", { name: "Synthesiser" }).waitFor();
    await check();
    await page.locator(".card", { hasText: "Cube Game" }).click();
    await watchBecomes(page, "state", "start");
    const { y, height } = await page.locator(".stage").boundingBox();
    assert(y + height <= screen.viewport.height, "board and transport need no scrolling");
    for (const name of ["Help", "Log", "Tasks", "Settings"]) {
      await page.getByRole("tab", { name }).click();
      await check();
    }
    await share(page);
    await check();
  }
});

test("a simulator that cannot be downloaded says so", async (t) => {
  const page = await open(t, browser, "about:blank");
  await page.context().route("**/solderless-worker_bg.wasm", (route) => route.abort());
  // The worker's error is reported in the page too.
  page.removeAllListeners("pageerror");
  await page.goto(`${site.url}#play=cubes`);
  await page.getByText("The simulator could not run").waitFor();
});
