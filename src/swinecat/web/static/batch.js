// The batch: its files, read a few at a time. All its answers are from one model.

import { Unreachable, json, read } from "./api.js";

const AT_ONCE = 4;

// It tells of `answer` (with the item), `model`, and `change`.
export class Batch extends EventTarget {
  items = [];
  model = null;
  paused = null; // why reading has stopped, if it has
  #waiting = [];
  #readers = 0;

  get answered() {
    return this.items.filter((item) => item.answer);
  }

  async add(files) {
    const fresh = files.map((file, index) => ({ file, place: this.items.length + index }));
    this.items = this.items.concat(fresh);
    this.#waiting = this.#waiting.concat(fresh);
    this.#tell("change");
    await this.resume();
  }

  clear() {
    [this.items, this.#waiting, this.paused] = [[], [], null];
    this.#tell("change");
  }

  // Also after a restart of the server, which may have another model now.
  async resume() {
    try {
      this.#adopt(await json("model"));
      this.paused = null;
    } catch (error) {
      this.paused = error.message;
    }
    this.#tell("change");
    while (!this.paused && this.#readers < AT_ONCE && this.#waiting.length) this.#readWaiting();
  }

  #adopt(model) {
    if (model.model === this.model?.model) return;
    const stale = this.answered.length;
    this.model = model;
    // New items, so that answers still on their way from the old model are dropped.
    this.items = this.items.map(({ file, place }) => ({ file, place }));
    this.#waiting = [...this.items];
    this.#tell("model", stale);
  }

  async #readWaiting() {
    this.#readers += 1;
    for (let item; !this.paused && (item = this.#waiting.shift()); ) {
      const { picture, unreachable, ...answer } = await read(item.file, "size=160&heat=false").catch((error) => ({
        image: item.file.name, status: "error", reason: error.message, unreachable: error instanceof Unreachable,
      }));
      if (this.items[item.place] !== item) continue;
      if (unreachable || (answer.model && answer.model !== this.model.model)) {
        this.#waiting.unshift(item);
        if (unreachable) this.paused = answer.reason;
        else await this.resume();
      } else this.#tell("answer", Object.assign(item, { answer, thumbnail: picture, time: new Date() }));
      this.#tell("change");
    }
    this.#readers -= 1;
  }

  #tell(name, detail) {
    this.dispatchEvent(new CustomEvent(name, { detail }));
  }
}
