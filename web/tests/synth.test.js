// The synthesiser in the page: playing, stacking, MIDI, files, and the tracks that it keeps.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import {
  PHONE, assertAccessible, download, launch, open, pitches, pixels, pointOn, press, runFor, share, tab, takeSound, takeStereo, touchScreen, watch,
  watchBecomes,
} from "./support/browser.js";
import { decodeLink, linkTo, runOnCommandLine, serveSite } from "./support/site.js";

const [site, browser] = await Promise.all([serveSite(), launch()]);
after(() => browser.close().finally(site.close));

const SYNTH = `${site.url}#play=synth`;
const becomes = (page, name, value) => watchBecomes(page, name, new RegExp(`^${value}$`));

async function openSynth(t, options, prepare) {
  const page = await open(t, browser, site.url, options);
  await page.evaluate(prepare ?? (() => {}));
  await page.goto(SYNTH);
  await becomes(page, "screen", "home");
  return page;
}

async function assertHears(page, hertz) {
  await runFor(page, 0.3);
  await takeSound(page);
  await runFor(page, 0.4);
  const heard = pitches(await takeSound(page));
  assert(heard.some((pitch) => Math.abs(pitch / hertz - 1) < 0.005), `heard ${heard}`);
}

async function assertReplays(page) {
  const { link, digest } = await share(page);
  assert.equal(runOnCommandLine(link).digest, digest);
  await press(page, "Close");
  return link;
}

/** A file of type 0 that holds A4 for five seconds, beside one drum note. */
const SONG = Buffer.from("4d546864000000060000000100644d54726b00000011" + "0090456400992464876880450000ff2f00", "hex");
const openMidi = (page, buffer) => page.getByLabel("Open MIDI file").setInputFiles({ name: "song.mid", mimeType: "audio/midi", buffer });

test("keys and knobs play, on one module and then across the bus", async (t) => {
  const page = await openSynth(t);
  await runFor(page, 0.2);
  const idle = String(await pixels(page));
  await page.keyboard.down("KeyH");
  await assertHears(page, 440);
  await runFor(page, 0.1);
  const frames = await takeStereo(page);
  assert(frames.some(([, right]) => right !== 0) && frames.every(([left, right]) => left === right), "both ears hear it");
  assert.notEqual(String(await pixels(page)), idle, "the display names the note");
  await page.keyboard.up("KeyH");
  await page.keyboard.press("KeyB");
  await becomes(page, "octave", 3);
  await page.getByRole("button", { name: "Knob 3" }).hover();
  await page.mouse.wheel(0, -100);
  await becomes(page, "volume", 7);

  await tab(page, "Stack");
  await press(page, "Add a module");
  await becomes(page, "modules", 2);
  await page.keyboard.press("BracketRight");
  await page.keyboard.down("KeyH");
  await page.getByText("module 2: press A4").waitFor();
  await assertHears(page, 440);
  await press(page, "Unplug 2 from 1");
  await becomes(page, "voices", 0);
  await assertHears(page, 440);
  await press(page, "Plug 2 into 1");
  await becomes(page, "voices", 1);
  await press(page, "Remove 2");
  await becomes(page, "voices", 0);
  await page.keyboard.up("KeyH");
  await assertReplays(page);
});

test("a phone plays chords and turns knobs", async (t) => {
  const page = await openSynth(t, PHONE);
  const touch = await touchScreen(page);
  const fingers = [];
  for (const name of ["C", "E", "G"]) {
    fingers.push({ id: fingers.length, ...(await pointOn(page.getByRole("button", { name, exact: true }), 0, -0.7)) });
    await touch("touchStart", ...fingers);
  }
  await becomes(page, "voices", 3);
  await touch("touchEnd");
  await becomes(page, "voices", 0);

  const knob = await pointOn(page.getByRole("button", { name: "Knob 2" }));
  await touch("touchStart", knob);
  await touch("touchMove", { ...knob, y: knob.y - 36 });
  await touch("touchEnd");
  await becomes(page, "octave", 6);
  await page.getByRole("button", { name: "Knob 0" }).tap();
  await becomes(page, "screen", "menu");
  for (const name of ["Sound", "Stack"]) {
    await tab(page, name);
    await page.locator("[role=tabpanel] .actions").waitFor();
    await assertAccessible(page);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width);
  }
});

test("a MIDI keyboard plays, and its notes are part of the link", async (t) => {
  const page = await openSynth(t, {}, () => {
    window.port = {};
    navigator.requestMIDIAccess = async () => ({ inputs: new Map([["port", window.port]]) });
  });
  await tab(page, "Sound");
  await press(page, "Use MIDI keyboard");
  await page.getByText("MIDI keyboards now play").waitFor();
  await page.evaluate(() => [[0xf8], [0x93, 57, 80]].forEach((data) => window.port.onmidimessage({ data: Uint8Array.from(data) })));
  await assertHears(page, 220);
  const isPlotted = (canvas) => canvas.getContext("2d").getImageData(0, 0, 512, 30).data.some(Boolean);
  assert(await page.locator(".scope").evaluate(isPlotted));
  assert.deepEqual(decodeLink(await assertReplays(page)).match(/midi = .*/g), ["midi = [147, 57, 80]"]);
});

test("the Sound tab loads on demand, says when it cannot, and stops when it is left", async (t) => {
  const page = await openSynth(t);
  await page.route("**/solderless-panels*", (route) => route.abort());
  await tab(page, "Sound");
  await page.getByText("could not be loaded").waitFor();
  await page.unrouteAll();
  await page.reload();
  await press(page, "Reset");
  await page.evaluate(() => {
    const read = AnalyserNode.prototype.getByteFrequencyData;
    window.plots = 0;
    AnalyserNode.prototype.getByteFrequencyData = function (levels) {
      window.plots++;
      read.call(this, levels);
    };
  });
  for (let visit = 0; visit < 2; visit++) {
    await tab(page, "Sound");
    await page.waitForFunction(() => window.plots > 0);
    await tab(page, "Help");
    await page.evaluate(() => (window.plots = 0));
    await runFor(page, 0.3);
    assert.equal(await page.evaluate(() => window.plots), 0);
  }
});

test("a MIDI file plays, is saved again, and survives a reload, a broken file and a link", async (t) => {
  const page = await openSynth(t);
  await tab(page, "Sound");
  await openMidi(page, SONG);
  await page.getByText("left out: 1 note on the drum channel").waitFor();
  await assertHears(page, 440);
  await assertReplays(page);
  const [song, sound] = [await download(page, "Save tracks"), await download(page, "Save sound")];
  assert(sound.toString("latin1", 8, 12) === "WAVE" && sound.subarray(-9600).some(Boolean));

  await openMidi(page, SONG.subarray(0, 30));
  await page.getByText("The tracks are as they were").waitFor();

  // This link clears the first track.
  await page.goto(linkTo(site, `app = "synth"\nduration_ms = 300\ninput = [{ at_ms = 10, data = [0, 0, 0, 0] }]`));
  await page.getByText("End of the replay").waitFor();
  assert.equal(await watch(page, "recorded_notes").textContent(), "0");
  await page.goto(SYNTH);
  await page.reload();
  await becomes(page, "recorded_notes", 1);
  await tab(page, "Sound");
  assert.deepEqual(await download(page, "Save tracks"), song);
});
