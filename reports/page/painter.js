// Paints the lanes that are in view, and no others, so the cost does not grow with the recording.

const ROW = 26;
const CAPTIONED_ROW = 54;
const AXIS = 20;
const BAND = 20;
const PIN = 9;
const CAPTION = 190;
const COLOURS = ["card", "ink", "muted", "line", "band", "accent", "bad", "bad-wash"];
const WRITER_COLOURS = 12;

// readColours resolves the style sheet's colours for the present theme.
function readColours() {
  const probe = document.body.appendChild(element("span"));
  const colours = {};
  for (let i = 0; i < WRITER_COLOURS; i++) {
    probe.className = `w${i}`;
    colours[probe.className] = getComputedStyle(probe).color;
  }
  for (const name of COLOURS) {
    probe.style.color = `var(--${name})`;
    colours[name] = getComputedStyle(probe).color;
  }
  probe.remove();
  return colours;
}

// A Painter paints one frame of a Timeline, and collects where its marks can be clicked.
class Painter {
  constructor(view, context) {
    this.view = view;
    this.context = context;
    this.colours = view.colours;
    this.targets = [];
    this.family = getComputedStyle(document.body).fontFamily;
  }

  paint() {
    const { view } = this;
    const first = Math.floor(view.scroller.scrollTop / view.pitch);
    const rows = view.rows.slice(first, first + Math.ceil(view.height / view.pitch) + 1);
    this.clipped(view.gutter, 0, () => {
      this.steps();
      this.axis();
    });
    this.clipped(0, view.header, () => rows.forEach((row) => this.label(row)));
    this.clipped(view.gutter, view.header, () => {
      const pins = this.placePins();
      for (const row of rows) {
        this.lifeline(row, pins);
        this.marks(row, pins);
      }
      this.trail(pins);
      this.ring();
    });
    if (!view.rows.length) this.text("No changes to show.", view.gutter + 8, view.header + view.pitch / 2, "muted");
  }

  clipped(left, top, paint) {
    this.context.save();
    this.context.beginPath();
    this.context.rect(left, top, this.view.width - left, this.view.height - top);
    this.context.clip();
    paint();
    this.context.restore();
  }

  box(x, y, width, height, colour) {
    this.context.fillStyle = this.colours[colour];
    this.context.fillRect(x, y, width, height);
  }

  font(bold) {
    return `${bold ? "bold " : ""}12px ${this.family}`;
  }

  // text writes as much as fits in room, and returns its width.
  text(words, x, y, colour, { room = Infinity, bold = false, align = "left", halo = false } = {}) {
    const { context } = this;
    context.font = this.font(bold);
    context.textBaseline = "middle";
    context.textAlign = align;
    let shown = words;
    for (let keep = words.length; keep > 0 && context.measureText(shown).width > room; ) {
      keep = Math.min(keep - 1, Math.ceil(room / 3));
      shown = keep > 1 ? `${words.slice(0, keep)}…` : "";
    }
    if (halo) {
      Object.assign(context, { strokeStyle: this.colours.card, lineWidth: 4, lineJoin: "round" });
      context.strokeText(shown, x, y);
    }
    context.fillStyle = this.colours[colour];
    context.fillText(shown, x, y);
    return context.measureText(shown).width;
  }

  steps() {
    const { view } = this;
    for (const step of view.steps) {
      const left = Math.max(view.x(step.start), view.gutter);
      const width = Math.min(view.x(step.end), view.width) - left;
      if (width <= 0 || step.depth >= view.bands) continue;
      const top = AXIS + step.depth * BAND;
      if (step.shaded) this.box(left, view.header, width, view.height, "band");
      this.box(left, top + 1, Math.max(width - 1, 1), BAND - 2, step.failed ? "bad-wash" : "line");
      if (width > 30) this.text(step.name, left + 5, top + BAND / 2, step.failed ? "bad" : "ink", { room: width - 10 });
    }
  }

  axis() {
    const { view } = this;
    const rough = ((view.to - view.from) * 100) / (view.width - view.gutter);
    const magnitude = 10 ** Math.floor(Math.log10(rough));
    const interval = magnitude * [1, 2, 5, 10].find((factor) => factor * magnitude >= rough);
    const decimals = Math.max(0, 3 - Math.floor(Math.log10(interval)));
    for (let tick = Math.max(0, Math.ceil(view.from / interval)); tick * interval < view.to; tick++) {
      const x = Math.round(view.x(tick * interval));
      this.box(x, 4, 1, AXIS - 4, "line");
      this.text(`${((tick * interval) / 1000).toFixed(decimals)} s`, x + 4, AXIS / 2, "muted");
    }
  }

  label(row) {
    const { view } = this;
    const { lane } = row;
    const y = view.y(row);
    const blamed = lane === view.finding?.lane;
    const left = Math.min(90, view.gutter / 4);
    if (blamed) this.box(0, y - view.pitch / 2, view.width, view.pitch, "bad-wash");
    if (view.rows[row.index - 1]?.lane.cluster !== lane.cluster) this.box(0, y - view.pitch / 2, view.width, 1, "line");
    this.text(lane.cluster, 4, y, "ink", { room: left - 10, bold: true });
    const room = view.gutter - left - 14;
    const used = this.text(lane.kind, left, y, blamed ? "bad" : "ink", { room, bold: blamed });
    this.text(objectName(lane), left + used + 5, y, blamed ? "bad" : "muted", { room: room - used });
  }

  // lifeline is a bar while the object exists, and a dotted line from its deletion to its return.
  lifeline(row, pins) {
    const { view } = this;
    const y = view.y(row);
    const place = (mark) => pins.get(mark)?.x ?? view.x(mark.time);
    const bar = (from, to) => {
      if (to > view.gutter && from < view.width) this.box(Math.max(from, 0), y - 2, Math.min(to, view.width) - Math.max(from, 0), 4, "line");
    };
    let born = row.lane.existed ? 0 : null;
    let deleted = null;
    for (const mark of row.lane.marks) {
      if (mark.verb === "delete") {
        bar(born ?? place(mark), place(mark));
        [born, deleted] = [null, mark];
      } else if (mark.verb === "create") {
        born = place(mark);
        if (deleted) this.gap(place(deleted), born, y, pins.has(deleted) && pins.has(mark) && `gone for ${duration(mark.time - deleted.time)}`);
        deleted = null;
      }
    }
    if (born !== null) bar(born, view.width);
  }

  gap(from, to, y, words) {
    const [left, right] = [Math.max(from, this.view.gutter), Math.min(to, this.view.width)];
    for (let x = left; x < right; x += 6) this.box(x, y - 0.5, 2, 1.5, "bad");
    if (words && right - left > 130) this.text(words, (left + right) / 2, y, "bad", { bold: true, align: "center", halo: true });
  }

  marks(row, pins) {
    const { view, context } = this;
    const y = view.y(row);
    const taken = new Set();
    context.globalAlpha = pins.size ? 0.45 : 1;
    for (const mark of row.marks) {
      const x = view.x(mark.time);
      if (x < view.gutter - PIN || x > view.width + PIN || pins.has(mark)) continue;
      // Of the updates that fall on one spot, one is enough; a creation or deletion is never hidden by them.
      const spot = `${Math.round(x / 2)} ${mark.verb}`;
      if (taken.has(spot) && mark !== view.chosen) continue;
      taken.add(spot);
      this.shape(mark, x, y);
      this.targets.push({ mark, x, y });
    }
    context.globalAlpha = 1;
  }

  shape(mark, x, y) {
    const { context } = this;
    context.fillStyle = context.strokeStyle = this.colours[mark.writer.colour];
    context.lineWidth = 2;
    context.beginPath();
    if (mark.verb === "create") {
      context.moveTo(x, y - 6);
      context.lineTo(x + 5.5, y + 4.5);
      context.lineTo(x - 5.5, y + 4.5);
    } else if (mark.verb === "delete") {
      for (const side of [-4.5, 4.5]) {
        context.moveTo(x + side, y - 4.5);
        context.lineTo(x - side, y + 4.5);
      }
    } else {
      context.arc(x, y, 3.5, 0, 2 * Math.PI);
    }
    if (mark.verb === "delete" || mark.verb === "refused") context.stroke();
    else context.fill();
  }

  // placePins finds where the trail's numbers go. Those that would overlap in a lane are moved apart.
  placePins() {
    const { view } = this;
    const pins = new Map();
    const last = new Map();
    view.finding?.trail.forEach((mark, i) => {
      const row = view.rowOf.get(mark.lane);
      if (!row || !view.passes(mark)) return;
      const before = last.get(row);
      const pin = { mark, number: i + 1, x: Math.max(view.x(mark.time), (before?.x ?? -Infinity) + 2 * PIN + 1), y: view.y(row) };
      last.set(row, pin);
      pins.set(mark, pin);
    });
    return pins;
  }

  trail(pins) {
    const { context } = this;
    context.beginPath();
    for (const { x, y } of pins.values()) context.lineTo(x, y);
    Object.assign(context, { strokeStyle: this.colours.muted, lineWidth: 1, globalAlpha: 0.6 });
    context.stroke();
    context.globalAlpha = 1;
    if (this.view.captioned) this.captions(pins);
    for (const pin of pins.values()) {
      const { mark, x, y } = pin;
      context.beginPath();
      context.arc(x, y, PIN, 0, 2 * Math.PI);
      context.fillStyle = this.colours[mark.writer.colour];
      context.fill();
      this.text(String(pin.number), x, y + 0.5, "card", { bold: true, align: "center" });
      this.targets.push(pin);
    }
  }

  // captions writes each pin's words above it, or below if that place is taken, or not at all.
  captions(pins) {
    const { view, context } = this;
    const freeFrom = new Map();
    for (const { mark, x, y } of pins.values()) {
      const words = caption(mark, view.finding);
      const bold = mark.verb !== "update";
      context.font = this.font(bold);
      const width = Math.min(context.measureText(words).width, CAPTION);
      const left = Math.max(Math.min(x - width / 2, view.width - width), view.gutter + 2);
      const line = [y - 2 * PIN, y + 2 * PIN + 1].find((line) => left >= (freeFrom.get(line) ?? 0));
      if (line === undefined || x < view.gutter || x > view.width) continue;
      this.text(words, left, line, mark.verb === "delete" ? "bad" : "ink", { room: CAPTION, bold, halo: true });
      freeFrom.set(line, left + width + 8);
    }
  }

  ring() {
    const target = this.targets.find(({ mark }) => mark === this.view.chosen);
    if (!target) return;
    const { context } = this;
    context.beginPath();
    context.arc(target.x, target.y, PIN + 2.5, 0, 2 * Math.PI);
    Object.assign(context, { strokeStyle: this.colours.accent, lineWidth: 2 });
    context.stroke();
  }
}
