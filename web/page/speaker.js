// Plays blocks of sound from the worker. Each block that has been played goes back to be refilled,
// so the speaker sets the simulation's pace and the page is not on the sound's path.

// A block holds this many samples for the left, and then as many for the right.
const BLOCK = 128;

class Speaker extends AudioWorkletProcessor {
  /** @type {MessagePort | undefined} To the present run's worker. */
  line;
  /** @type {Float32Array<ArrayBuffer>[]} */
  queue = [];
  unsent = 0;

  /** @param {{ processorOptions: [number] }} options How many blocks to keep in flight. */
  constructor({ processorOptions: [blocks] }) {
    super();
    // The page sends a new line for each run.
    this.port.onmessage = ({ ports: [line] }) => {
      this.line?.close();
      /** @type {Float32Array<ArrayBuffer>[]} */
      const queue = [];
      line.onmessage = (event) => queue.push(event.data);
      [this.line, this.queue, this.unsent] = [line, queue, blocks];
    };
  }

  /**
   * @param {Float32Array[][]} _inputs
   * @param {Float32Array[][]} outputs
   */
  process(_inputs, [[left, right]]) {
    // Asking only now means that no sound from before the browser allowed it is queued.
    for (; this.unsent > 0; this.unsent--) this.line?.postMessage(new Float32Array(2 * BLOCK));
    const block = this.queue.shift();
    if (block) {
      left.set(block.subarray(0, BLOCK));
      right.set(block.subarray(BLOCK));
      this.line?.postMessage(block, [block.buffer]);
    }
    return true;
  }
}

registerProcessor("speaker", Speaker);
