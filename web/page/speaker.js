// Plays blocks of sound from the worker. Each block that has been played goes back to be refilled,
// so the speaker sets the simulation's pace and the page is not on the sound's path.

// A block holds this many samples for the left, and then as many for the right.
const BLOCK = 128;
// The page ends a worker that has been silent for less than half of this.
const GIVE_UP_SECONDS = 10;

class Speaker extends AudioWorkletProcessor {
  /** @type {Float32Array<ArrayBuffer>[]} */
  queue = [];
  starvedBlocks = 0;

  /** @param {{ processorOptions: [number] }} options How many blocks to keep in flight. */
  constructor({ processorOptions: [blocks] }) {
    super();
    this.unsent = blocks;
    this.port.onmessage = (event) => this.queue.push(event.data);
  }

  /**
   * @param {Float32Array[][]} _inputs
   * @param {Float32Array[][]} outputs
   */
  process(_inputs, [[left, right]]) {
    // Asking only now means that no sound from before the browser allowed it is queued.
    for (; this.unsent > 0; this.unsent--) this.port.postMessage(new Float32Array(2 * BLOCK));
    const block = this.queue.shift();
    if (block) {
      left.set(block.subarray(0, BLOCK));
      right.set(block.subarray(BLOCK));
      this.port.postMessage(block, [block.buffer]);
    }
    // The run's worker may have been ended, and then this node must be free to go too.
    this.starvedBlocks = block ? 0 : this.starvedBlocks + 1;
    const isFed = this.starvedBlocks * BLOCK < GIVE_UP_SECONDS * sampleRate;
    // An open port would keep it in memory for good.
    if (!isFed) this.port.close();
    return isFed;
  }
}

registerProcessor("speaker", Speaker);
