// The oscilloscope in the page: its tube, its faults, its output, and what can be shown on it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { PHONE, assertAccessible, launch, open, pointOn, press, runFor, share, takeStereo, watchBecomes } from "./support/browser.js";
import { LIT, drop, framesOf, insistOnWebGl, look, sees, wav } from "./support/scope.js";
import { agent, linkTo, root, runOnCommandLine, serveSite } from "./support/site.js";

function scratch(name, content = "") {
  mkdirSync(join(root, "target/tmp"), { recursive: true });
  writeFileSync(join(root, "target/tmp", name), content);
  return join(root, "target/tmp", name);
}

/** Half the screen wide, and a quarter high. */
const ellipse = (time) => [0.5 * Math.cos(200 * Math.PI * time), 0.25 * Math.sin(200 * Math.PI * time)];
const isEllipse = ({ at }) => at(0.5, 0) > LIT && at(0, -0.25) > LIT && at(0, 0.5) < LIT && at(0, 0) < LIT;
/** A right angle at the bottom left. */
const CORNER = `<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" viewBox="0 0 9 9">
  <path d="M1 1V8H8" fill="none" stroke="red"/><image xlink:href="photo.png" width="2" height="2"/></svg>`;
const isCorner = ({ at }) => at(-0.9, 0.5) > LIT && at(0.5, -0.9) > LIT && at(0.9, 0.5) < LIT && at(0.5, 0.9) < LIT;
/** The middle of a cell of tic-tac-toe, where a cross is lit and a nought is not. */
const cell = (column, row) => [0.52 * (column - 1), 0.52 * (1 - row) - 0.12];
const isGrid = ({ at }) => at(0.26, -0.12) > LIT && at(0, 0.14) > LIT && at(...cell(1, 1)) < LIT;

const LINE_IN = ["--use-fake-device-for-media-stream", `--use-file-for-fake-audio-capture=${scratch("line-in.wav", wav(48000, 2, ellipse))}`];
const [site, browser] = await Promise.all([serveSite(), launch(...LINE_IN)]);
after(() => browser.close().finally(site.close));

// A small tube is quicker to draw and to photograph.
const SMALL = { viewport: { width: 900, height: 560 } };
const tab = (page, name) => page.getByRole("tab", { name }).click();
const becomes = (page, name, value) => watchBecomes(page, new RegExp(`^${name}`), new RegExp(`^${value}$`));
const says = (page, text) => page.locator(".message").getByText(text).waitFor();
const flipOutput = (page) => page.getByRole("switch", { name: "Output" }).first().click();
const outputState = (page) => page.evaluate(() => window.outputContext?.state);

async function openScope(t, options, prepare) {
  const page = await open(t, browser, "about:blank", { ...SMALL, ...options });
  await page.addInitScript(prepare ?? (() => {}));
  await page.goto(`${site.url}#play=scope`);
  await becomes(page, "signal", true);
  return page;
}

/** What goes out to the sound card in a fifth of a second, once the last change has taken effect. */
async function listen(page) {
  await runFor(page, 0.3);
  await takeStereo(page);
  await runFor(page, 0.3);
  const frames = await takeStereo(page);
  // A busy machine leaves gaps between blocks.
  const blocks = Array.from({ length: frames.length / 128 }, (_, block) => frames.slice(128 * block, 128 * (block + 1)));
  const heard = blocks.filter((block) => block.flat().some(Boolean)).flat();
  assert(heard.length > 2000, `${heard.length} samples`);
  return heard;
}

test("tic-tac-toe is played by keys and clicks, seen on the tube, and shared", async (t) => {
  const page = await openScope(t);
  await sees(page, isGrid);
  await press(page, "Two players");
  for (const key of "QAQWS") await page.keyboard.press(`Key${key}`, { delay: 30 });
  await becomes(page, "marks", 4);
  await page.getByText("X to play").waitFor();
  await sees(page, ({ at }) => at(...cell(0, 0)) > LIT && at(...cell(0, 1)) < LIT && at(-0.68, -0.12) > LIT);
  const { x, y } = await pointOn(page.locator(".tube"), ...cell(2, 0));
  await page.mouse.click(x, y);
  await page.getByText("X has won").waitFor();
  await page.keyboard.press("Space");
  await becomes(page, "marks", 0);
  await page.keyboard.press("KeyC");
  await sees(page, ({ at }) => at(...cell(2, 2)) > LIT && at(...cell(0, 0)) < LIT);

  const { link, digest } = await share(page);
  assert.equal(runOnCommandLine(link).digest, digest);
  assert.equal(await outputState(page), undefined, "playing makes no sound");
});

test("WebGL2 draws the tube, and a plain canvas stands in when it is lost", async (t) => {
  const page = await openScope(t, {}, insistOnWebGl);
  const withWebGl = await sees(page, isGrid);
  await page.locator(".tube canvas").evaluate((canvas) => {
    const getContext = HTMLCanvasElement.prototype.getContext;
    canvas.getContext("webgl2").getExtension("WEBGL_lose_context").loseContext();
    HTMLCanvasElement.prototype.getContext = function (kind) {
      return kind === "2d" ? getContext.call(this, kind) : null;
    };
  });
  await page.waitForFunction(() => document.querySelector(".tube canvas").getContext("2d"));
  const plain = await sees(page, isGrid);
  assert(Math.abs(plain.at(0.26, -0.12) / withWebGl.at(0.26, -0.12) - 1) < 0.15, "both are as bright");
});

test("the three faults appear and vanish", async (t) => {
  const page = await openScope(t);
  await tab(page, "Tube");
  await page.getByLabel("Intensity").fill("2");
  const clean = await sees(page, isGrid);
  const dark = clean.points.map(({ x, y }) => y < 0.6 && !clean.lit.some((lit) => Math.abs(lit.x - x) + Math.abs(lit.y - y) < 0.06));
  const stray = ({ points }) => points.filter(({ green }, at) => dark[at] && green > 110).length;
  const hasDots = ({ at }) => at(-0.78, 0.14) > at(-0.5, 0.14) + 40;
  const isInPlace = ({ at }) => [-0.6, 0, 0.6].every((x) => at(x, 0.14, 0.012) > LIT);
  assert(!hasDots(clean) && isInPlace(clean));

  await tab(page, "Faults");
  await press(page, "Original method");
  await sees(page, (screen) => hasDots(screen) && stray(screen) > 50);
  await page.getByLabel("The sound card's filter").uncheck();
  await sees(page, (screen) => hasDots(screen) && stray(screen) < 25);
  await page.getByLabel("Lead ringing").fill("1");
  await sees(page, (screen) => stray(screen) > 250);

  await press(page, "Good leads");
  await sees(page, (screen) => !hasDots(screen) && isInPlace(screen));
  await page.getByLabel("AC coupling").fill("5");
  await sees(page, (screen) => !isInPlace(screen) && screen.lit.length > 500);
  await page.getByLabel("Make up for it").click();
  await becomes(page, "coupling", 50);
  await sees(page, isInPlace);

  await press(page, "All three faults");
  await sees(page, (screen) => !isInPlace(screen) && stray(screen) > 250);
  await press(page, "Cured");
  await sees(page, (screen) => isInPlace(screen) && !hasDots(screen) && stray(screen) < 25);
});

test("the output is the app's own samples, at each rate, level and wiring", async (t) => {
  const page = await openScope(t);
  await tab(page, "Output");
  await page.getByLabel("Level").fill("1");
  await flipOutput(page);
  for (const rate of [48, 96, 192]) {
    await press(page, `${rate} kHz`);
    await page.waitForFunction((rate) => window.outputContext.sampleRate === 1000 * rate, rate);
    await becomes(page, "signal", true);
    const scenario = `app = "scope"\nduration_ms = 200\nparams.rate = "${rate}kHz"\ninput = [{ at_ms = 0, press = "knob3" }]`;
    const file = scratch("scope.wav");
    runOnCommandLine(scratch("scope.toml", scenario), "--wav", file);
    const traced = framesOf(readFileSync(file)).slice((-1000 * rate) / 60).join(" ");
    const heard = (await listen(page)).map((frame) => frame.map((sample) => Math.round(32768 * sample)));
    assert(heard.join(" ").includes(traced), `a whole trace at ${rate} kHz, not ${heard.slice(0, 9).join(" ")}…`);
  }

  await press(page, "48 kHz");
  await drop(page, "still.wav", wav(48000, 1, () => [0.5, 0.25]));
  const goesOut = async (expected) => {
    const [left, right] = (await listen(page))[0];
    assert(Math.hypot(left - expected[0], right - expected[1]) < 0.001, `${[left, right]} is not ${expected}`);
  };
  await sees(page, ({ at }) => at(0.5, 0.25) > 220);
  await goesOut([0.5, 0.25]);
  await page.getByLabel("Level").fill("0.5");
  await page.getByLabel("Swap").check();
  await page.getByLabel("Invert Y").check();
  await goesOut([-0.125, 0.25]);
  await flipOutput(page);
  await page.waitForFunction(() => window.outputContext.state === "closed");
  await runFor(page, 0.3);
});

test("neither a link nor a reload turns the output on", async (t) => {
  const page = await openScope(t);
  await flipOutput(page);
  await listen(page);
  await page.goto(linkTo(site, `app = "scope"\nduration_ms = 200\ninput = [{ at_ms = 0, press = "knob3" }]`));
  await page.getByText("End of the replay").waitFor();
  assert.equal(await outputState(page), "closed");
  await page.reload();
  await sees(page, isGrid);
  await page.keyboard.press("KeyM");
  await press(page, "Watch again");
  await page.getByText("End of the replay").waitFor();
  assert.equal(await outputState(page), undefined);
});

test("the guide puts a scope right that is wired all wrong, and another device can be chosen", async (t) => {
  const page = await openScope(t, { permissions: ["microphone"] });
  await tab(page, "Output");
  await press(page, "Set up a real scope");
  assert(await page.getByRole("button", { name: "Next" }).isDisabled());
  await flipOutput(page);
  await becomes(page, "mode", "calibration");
  const wanted = new Set((await listen(page)).map(String));
  // This scope has the right channel on X, inverted, and the left on Y.
  const isRight = async () => (await listen(page)).every(([left, right]) => wanted.has(String([-right, left])));
  assert(!(await isRight()));
  for (const answer of ["Next", "Next", "Top or bottom", "Up and left"]) await press(page, answer);
  await page.getByLabel("Corner").fill("5");
  await becomes(page, "coupling", 50);
  await page.getByLabel("Corner").fill("0");
  await press(page, "Back");
  assert(await isRight());
  await press(page, "Stop");
  await becomes(page, "mode", "tic_tac_toe");

  await press(page, "Choose a device");
  const [device] = await page.getByLabel("Output device").selectOption({ index: 1 });
  await page.waitForFunction((device) => window.outputContext.sinkId === device, device);
  await page.reload();
  await tab(page, "Output");
  assert(await page.getByLabel("Swap").isChecked(), "the wiring is remembered");
});

test("text and a pen show on the tube, and travel in a link", async (t) => {
  const page = await openScope(t);
  await tab(page, "Draw");
  await page.getByLabel("Type something").pressSequentially("T");
  const isLetter = ({ at, lit }) => at(0, -0.2) > LIT && lit.every(({ x, y }) => Math.abs(x) < 0.05 || y > 0.2);
  await sees(page, isLetter);
  const linkToPicture = async () => {
    await press(page, "Link to this picture");
    const link = await page.getByRole("dialog").getByLabel("Link").inputValue();
    await press(page, "Close");
    return link;
  };
  const letter = await linkToPicture();

  for (const stroke of [[[-0.9, 0.9], [-0.9, -0.9], [0.9, -0.9]], [[0.9, 0], [0.9, 0.9]]]) {
    for (const [index, point] of stroke.entries()) {
      const { x, y } = await pointOn(page.locator(".tube"), ...point);
      await page.mouse.move(x, y, { steps: 4 });
      if (index === 0) await page.mouse.down();
    }
    await page.mouse.up();
  }
  await sees(page, ({ at }) => at(0.9, 0.5) > LIT);
  await press(page, "Undo");
  await sees(page, isCorner);
  await press(page, "Reset");
  await sees(page, isGrid);
  const corner = await linkToPicture();

  for (const [link, isRight] of [[letter, isLetter], [corner, isCorner]]) {
    assert(link.length < 400, link);
    await page.goto(link);
    await sees(page, isRight);
  }
});

test("dropped drawings are shown and saved as the command saves them, and a bad one changes nothing", async (t) => {
  const page = await openScope(t);
  await drop(page, "CORNER.SVG", CORNER);
  await says(page, "Left out: 1 linked image");
  await sees(page, isCorner);
  await tab(page, "Draw");
  const [saved] = await Promise.all([page.waitForEvent("download"), press(page, "Save as WAV")]);
  execFileSync(agent, ["scope", scratch("corner.svg", CORNER), "--wav", scratch("corner.wav")], { stdio: "ignore" });
  assert(readFileSync(await saved.path()).equals(readFileSync(join(root, "target/tmp/corner.wav"))));

  for (const [name, content, cause] of [["a.obj", "v 0 0 0\nl 1 7", "Line 2"], ["a.png", "", "Only .svg"], ["a.wav", "RIFF", "WAV or FLAC"]]) {
    await drop(page, name, content);
    await says(page, cause);
  }
  await sees(page, isCorner);

  const rings = Array.from({ length: 600 }, (_, at) => `<circle cx="${at % 30}" cy="${Math.floor(at / 30)}" r=".3"/>`);
  await drop(page, "rings.svg", `<svg xmlns="http://www.w3.org/2000/svg">${rings.join("")}</svg>`);
  await says(page, /the refresh rate is lowered.*too detailed for the board or a link/);
  await sees(page, ({ at }) => [-0.8, 0.8].every((x) => at(x, 0.5, 0.06) > 90 && at(x, -0.5, 0.06) > 90) && at(0, 0.8) < 70);
  assert(await page.getByRole("button", { name: "Link to this picture" }).isDisabled());
  await tab(page, "Play");
  await press(page, "Tic-tac-toe");
  await sees(page, isGrid);
});

test("a sound file plays in X-Y and in Y-T, and a mono one is refused", async (t) => {
  const page = await openScope(t);
  await tab(page, "Music");
  const buffer = wav(44100, 40, (time) => (time < 30 ? ellipse(time) : [-0.5, 0.5]));
  await page.getByLabel("Open a sound").setInputFiles({ name: "<b>.wav", mimeType: "audio/wav", buffer });
  await page.getByRole("heading", { name: "<b>.wav" }).waitFor();
  await sees(page, isEllipse);
  await page.getByLabel("Position").fill("30");
  await sees(page, ({ at }) => at(-0.5, 0.5) > 220 && at(0.5, 0) < LIT);
  await press(page, "Y-T");
  await sees(page, ({ at }) => [-0.8, 0.8].every((x) => at(x, 0.5 - 0.225) > LIT && at(x, 0.225 - 0.5) > LIT));

  await drop(page, "mono.wav", wav(8000, 1, () => [0.1]));
  await says(page, "two channels");
  await press(page, "X-Y");
  await press(page, "Back to the board");
  await sees(page, isGrid);
});

test("a live input is shown untouched, is never played, and is let go", async (t) => {
  const page = await openScope(t, { permissions: ["microphone"] }, () => {
    const ask = MediaDevices.prototype.getUserMedia;
    MediaDevices.prototype.getUserMedia = async function (constraints) {
      if (!window.isAllowed) throw new DOMException("", "NotAllowedError");
      const stream = await ask.call(this, constraints);
      [window.track] = stream.getTracks();
      return stream;
    };
  });
  await tab(page, "Music");
  await press(page, "Use a live input");
  await says(page, "not given permission");
  await page.evaluate(() => (window.isAllowed = true));
  await press(page, "Use a live input");
  await sees(page, isEllipse);
  const { echoCancellation, autoGainControl, noiseSuppression } = await page.evaluate(() => window.track.getSettings());
  assert.deepEqual([echoCancellation, autoGainControl, noiseSuppression], [false, false, false]);
  await flipOutput(page);
  await runFor(page, 0.3);
  assert.equal(await outputState(page), undefined);
  await page.getByRole("link", { name: "front page" }).click();
  await page.waitForFunction(() => window.track.readyState === "ended");
});

test("the front page shows the picture, and each tab fits and passes axe", async (t) => {
  for (const screen of [{ ...PHONE, deviceScaleFactor: 1, reducedMotion: "reduce" }, { ...SMALL, colorScheme: "dark" }]) {
    const page = await open(t, browser, site.url, screen);
    await sees(page, ({ lit }) => lit.length > 300);
    await page.locator(".card", { hasText: "Oscilloscope" }).click();
    await becomes(page, "signal", true);
    const { y, height } = await page.locator(".chassis").boundingBox();
    assert(y + height <= screen.viewport.height, "the tube needs no scrolling");
    await press(page, "Pause");
    assert(isGrid(await look(page)), "a pause keeps the picture");
    for (const name of ["Play", "Draw", "Music", "Faults", "Tube", "Output"]) {
      await tab(page, name);
      await assertAccessible(page);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), screen.viewport.width);
    }
  }
});
