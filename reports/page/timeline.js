// The timeline's view: which lanes and what stretch of time show, moved by pointer and keyboard.

const MAX_BANDS = 3;
const MIN_SPAN = 2;

class Timeline {
  constructor(scroller, run, onChoose) {
    Object.assign(this, { scroller, onChoose, steps: run.steps, end: run.end, rows: [], rowOf: new Map(), targets: [] });
    this.canvas = scroller.querySelector("canvas");
    this.bands = Math.min(MAX_BANDS, run.steps.reduce((most, step) => Math.max(most, step.depth + 1), 0));
    this.header = AXIS + this.bands * BAND + 2;
    this.showSpan(0, run.end);
    new ResizeObserver(() => this.repaint()).observe(scroller);
    scroller.addEventListener("scroll", () => this.repaint());
    scroller.addEventListener("keydown", (event) => this.onKey(event));
    document.addEventListener("themechange", () => {
      this.colours = null;
      this.repaint();
    });
    this.followPointer();
  }

  // show sets the lanes, and the test that their marks must pass. Lanes left empty are dropped.
  // Captioned lanes are taller, to hold the trail's words.
  show(lanes, passes, captioned) {
    this.captioned = captioned;
    this.pitch = captioned ? CAPTIONED_ROW : ROW;
    this.passes = passes;
    this.rows = lanes.map((lane) => ({ lane, marks: lane.marks.filter(passes) })).filter((row) => row.marks.length);
    this.rows.forEach((row, index) => (row.index = index));
    this.rowOf = new Map(this.rows.map((row) => [row.lane, row]));
    this.canvas.parentElement.style.height = `${this.header + Math.max(this.rows.length, 1) * this.pitch}px`;
    this.repaint();
  }

  showSpan(from, to) {
    const span = Math.max(to - from, 10 * MIN_SPAN);
    this.from = from - span * 0.07;
    this.to = from + span * 1.07;
    this.repaint();
  }

  zoom(factor, centre) {
    const inView = this.chosen && this.chosen.time >= this.from && this.chosen.time <= this.to;
    centre ??= inView ? this.chosen.time : (this.from + this.to) / 2;
    const span = this.to - this.from;
    const scale = Math.min(Math.max(span * factor, MIN_SPAN), Math.max(this.end * 2, span)) / span;
    this.from = centre - (centre - this.from) * scale;
    this.to = centre + (this.to - centre) * scale;
    this.repaint();
  }

  pan(ms) {
    this.from += ms;
    this.to += ms;
    this.repaint();
  }

  // choose rings a mark, and brings it into view.
  choose(mark) {
    this.chosen = mark;
    if (mark.time < this.from || mark.time > this.to) this.pan(mark.time - (this.from + this.to) / 2);
    const row = this.rowOf.get(mark.lane);
    if (row) {
      const top = row.index * this.pitch;
      const lowest = top + this.pitch + this.header - this.scroller.clientHeight;
      this.scroller.scrollTop = Math.min(top, Math.max(lowest, this.scroller.scrollTop));
    }
    this.repaint();
  }

  x(time) {
    return this.gutter + ((time - this.from) / (this.to - this.from)) * (this.width - this.gutter);
  }

  timeAt(x) {
    return this.from + ((x - this.gutter) / (this.width - this.gutter)) * (this.to - this.from);
  }

  y(row) {
    return this.header + (row.index + 0.5) * this.pitch - this.scroller.scrollTop;
  }

  repaint() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      this.paint();
    });
  }

  paint() {
    const { canvas, scroller } = this;
    if (!scroller.clientWidth) return;
    this.width = scroller.clientWidth;
    this.height = scroller.clientHeight;
    this.gutter = Math.min(360, this.width * 0.4);
    this.colours ??= readColours();
    canvas.width = this.width * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    canvas.style.height = `${this.height}px`;
    const context = canvas.getContext("2d");
    context.scale(devicePixelRatio, devicePixelRatio);
    const painter = new Painter(this, context);
    painter.paint();
    this.targets = painter.targets;
  }

  markAt({ offsetX, offsetY }) {
    if (offsetX < this.gutter || offsetY < this.header) return undefined;
    const distance = ({ x, y, number }) => Math.hypot(x - offsetX, y - offsetY) - (number ? PIN / 2 : 0);
    return least(this.targets.filter((target) => distance(target) <= PIN), distance)?.mark;
  }

  // hint spells out what is under the pointer, since labels may be cut short.
  hint(event) {
    const mark = this.markAt(event);
    if (mark) return element("span", "", ...sentence(mark)).textContent;
    if (event.offsetY < this.header) {
      const [time, depth] = [this.timeAt(event.offsetX), Math.floor((event.offsetY - AXIS) / BAND)];
      return this.steps.find((step) => step.depth === depth && step.start <= time && time <= step.end)?.name ?? "";
    }
    const lane = this.rows[Math.floor((event.offsetY - this.header + this.scroller.scrollTop) / this.pitch)]?.lane;
    return lane && event.offsetX < this.gutter ? `${lane.cluster}: ${lane.kind} ${lane.namespace && `${lane.namespace}/`}${lane.name}` : "";
  }

  followPointer() {
    const { canvas } = this;
    let drag = null;
    canvas.addEventListener("pointerdown", (event) => {
      drag = { x: event.offsetX, moved: false };
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!drag) {
        canvas.title = this.hint(event);
        canvas.style.cursor = this.markAt(event) ? "pointer" : "grab";
      } else if (drag.moved || Math.abs(event.offsetX - drag.x) > 3) {
        this.pan(this.timeAt(drag.x) - this.timeAt(event.offsetX));
        drag = { x: event.offsetX, moved: true };
      }
    });
    canvas.addEventListener("pointerup", (event) => {
      const mark = !drag?.moved && this.markAt(event);
      if (mark) this.onChoose(mark);
    });
    canvas.addEventListener("lostpointercapture", () => (drag = null));
    canvas.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(Math.exp(event.deltaY / 300), this.timeAt(Math.max(event.offsetX, this.gutter)));
    }, { passive: false });
  }

  onKey(event) {
    const action = {
      ArrowLeft: () => this.move(0, -1),
      ArrowRight: () => this.move(0, 1),
      ArrowUp: () => this.move(-1, 0),
      ArrowDown: () => this.move(1, 0),
      PageUp: () => this.move(-10, 0),
      PageDown: () => this.move(10, 0),
      Home: () => this.move(0, -Infinity),
      End: () => this.move(0, Infinity),
      "+": () => this.zoom(0.5),
      "=": () => this.zoom(0.5),
      "-": () => this.zoom(2),
      0: () => this.showSpan(0, this.end),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  // move chooses a mark further along the lane, or the one nearest in time some lanes down.
  move(down, along) {
    const within = (list, index) => list[Math.min(Math.max(index, 0), list.length - 1)];
    const row = this.rowOf.get(this.chosen?.lane);
    if (!row) {
      if (this.rows.length) this.onChoose(this.rows[0].marks[0]);
    } else if (down) {
      this.onChoose(least(within(this.rows, row.index + down).marks, (mark) => Math.abs(mark.time - this.chosen.time)));
    } else {
      this.onChoose(within(row.marks, row.marks.indexOf(this.chosen) + along));
    }
  }
}

function least(list, measure) {
  return list.reduce((best, item) => (measure(item) < measure(best) ? item : best), list[0]);
}
