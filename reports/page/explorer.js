// One scenario's interactive part: findings, filters, the trail, the diff, steps and write counts.

// decode unpacks a section's data, and turns its indexes into references.
async function decode(packed) {
  const binary = atob(packed.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) bytes[i] = binary.charCodeAt(i);
  const run = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  run.writers = run.writers.map((name) => ({ name }));
  for (const lane of run.lanes) lane.marks = [];
  for (const mark of run.marks) {
    mark.lane = run.lanes[mark.lane];
    mark.writer = run.writers[mark.writer];
    mark.lane.marks.push(mark);
  }
  for (const finding of run.findings) {
    finding.lane = run.lanes[finding.lane];
    finding.trail = finding.trail.map((index) => run.marks[index]);
  }
  run.steps.filter((step) => !step.depth).forEach((step, i) => (step.shaded = i % 2 === 1));
  colourWriters(run);
  return run;
}

// colourWriters gives the steps black, and the clearest colours to the writers in trails.
function colourWriters(run) {
  let next = 1;
  for (const mark of [...run.findings.flatMap((finding) => finding.trail), ...run.marks]) {
    mark.writer.colour ??= `w${mark.step ? 0 : Math.min(next++, WRITER_COLOURS - 1)}`;
  }
}

function distinct(list) {
  return [...new Set(list)];
}

// byCluster groups lanes by cluster, the control plane first, and otherwise keeps their order.
function byCluster(lanes) {
  const rank = (lane) => ["karmada", ""].indexOf(lane.cluster);
  const { compare } = new Intl.Collator("en", { numeric: true });
  return lanes.toSorted((a, b) => rank(b) - rank(a) || compare(a.cluster, b.cluster));
}

function writerLabel({ name, colour }) {
  return element("span", "", element("span", `dot ${colour ?? "muted"}`), name);
}

class Explorer {
  constructor(section, run) {
    this.run = run;
    this.lanes = byCluster(run.lanes);
    this.find = (selector) => section.querySelector(selector);
    this.find(".explorer").append(document.getElementById("explorer").content.cloneNode(true));
    Object.assign(this.find(".problem"), { textContent: run.problem, hidden: !run.problem });
    this.timeline = new Timeline(this.find(".lanes"), run, (mark) => this.chooseMark(mark));
    this.findingButtons = [...section.querySelectorAll(".finding")];
    this.findingButtons.forEach((button, i) => button.addEventListener("click", () => this.chooseFinding(i)));
    this.buildToolbar();
    this.listSteps();
    if (this.findingButtons[0]?.matches(".severe")) this.chooseFinding(0);
    else this.filter();
  }

  buildToolbar() {
    const { lanes, writers, writes } = this.run;
    const choices = {
      cluster: [...lanes, ...writes].map((item) => item.cluster),
      kind: [...lanes, ...writes].map((item) => item.kind),
      writer: [...writers.map((writer) => writer.name), ...writes.map((count) => count.writer)],
    };
    this.selects = {};
    for (const [name, values] of Object.entries(choices)) {
      const select = (this.selects[name] = this.find(`[name=${name}]`));
      select.append(...distinct(values).filter(Boolean).sort().map((value) => new Option(value, value)));
      select.addEventListener("change", () => this.filter());
    }
    this.only = this.find("[name=only]");
    this.only.addEventListener("change", () => this.filter());
    this.find("[name=in]").addEventListener("click", () => this.timeline.zoom(0.5));
    this.find("[name=out]").addEventListener("click", () => this.timeline.zoom(2));
    this.find("[name=whole]").addEventListener("click", () => this.timeline.showSpan(0, this.run.end));
  }

  matches(cluster, kind, writer) {
    const { wanted } = this;
    return (!wanted.cluster || wanted.cluster === cluster) && (!wanted.kind || wanted.kind === kind) && (!wanted.writer || wanted.writer === writer);
  }

  filter() {
    const { timeline, selects } = this;
    this.wanted = { cluster: selects.cluster.value, kind: selects.kind.value, writer: selects.writer.value };
    this.find(".only").hidden = !timeline.finding;
    const lanes = this.only.checked ? byCluster(distinct([...timeline.finding.trail.map((mark) => mark.lane), timeline.finding.lane])) : this.lanes;
    timeline.show(lanes, (mark) => this.matches(mark.lane.cluster, mark.lane.kind, mark.writer.name), this.only.checked);
    const marks = timeline.rows.flatMap((row) => row.marks);
    const part = marks.length < this.run.marks.length ? `${marks.length.toLocaleString("en")} of ` : "";
    this.find(".shown").textContent = part + plural(this.run.marks.length, "write");
    this.find(".writers").replaceChildren(...distinct(marks.map((mark) => mark.writer)).map(writerLabel));
    this.countWrites();
  }

  chooseFinding(index) {
    const finding = (this.timeline.finding = this.run.findings[index]);
    const marks = finding.trail;
    this.findingButtons.forEach((button, i) => button.setAttribute("aria-pressed", i === index));
    for (const select of Object.values(this.selects)) select.value = "";
    this.only.checked = marks.length > 0;
    this.filter();
    this.listTrail(finding);
    if (!marks.length) return;
    const times = marks.map((mark) => mark.time);
    this.timeline.showSpan(Math.min(...times), Math.max(...times));
    this.chooseMark(marks.findLast((mark) => mark.lane === finding.lane) ?? marks.at(-1));
  }

  listTrail(finding) {
    const { trail } = finding;
    this.find(".story").hidden = !trail.length;
    this.find(".trail").replaceChildren(...trail.map((mark, i) => {
      const button = element("button", "",
        element("span", `pin ${mark.writer.colour}`, element("span", "", i + 1)),
        element("span", "sentence", ...sentence(mark), element("span", "gist", gist(mark, finding))),
        element("span", "number muted", i ? `+${duration(Math.max(0, mark.time - trail[0].time))}` : ""));
      button.addEventListener("click", () => this.chooseMark(mark));
      return element("li", "", button);
    }));
  }

  chooseMark(mark) {
    this.timeline.choose(mark);
    this.find(".detail").replaceChildren(...detail(mark));
    this.find(".trail").querySelectorAll("button").forEach((button, i) => {
      button.setAttribute("aria-current", this.timeline.finding.trail[i] === mark);
    });
  }

  listSteps() {
    const list = this.find(".steps");
    for (const step of this.run.steps) {
      const button = element("button", step.failed ? "failed" : "",
        element("span", "name", step.name, step.failed ? " (failed)" : ""),
        element("span", "muted", step.verb),
        element("span", "number muted", duration(step.end - step.start)));
      button.style.paddingLeft = `${6 + step.depth * 18}px`;
      button.addEventListener("click", () => {
        this.only.checked = false;
        this.filter();
        this.timeline.showSpan(step.start, step.end);
        this.find(".chart").scrollIntoView({ block: "nearest" });
      });
      list.append(element("li", "", button));
    }
    list.parentElement.hidden = !this.run.steps.length;
  }

  countWrites() {
    const totals = new Map();
    for (const { cluster, kind, writer, changes, noOps, refused } of this.run.writes) {
      if (!this.matches(cluster, kind, writer)) continue;
      const sum = totals.get(writer) ?? [0, 0, 0];
      totals.set(writer, [sum[0] + changes, sum[1] + noOps, sum[2] + refused]);
    }
    const all = ([, counts]) => counts[0] + counts[1] + counts[2];
    this.find(".writes tbody").replaceChildren(...[...totals].sort((a, b) => all(b) - all(a)).map(([name, counts]) =>
      element("tr", "",
        element("td", "", writerLabel(this.run.writers.find((writer) => writer.name === name) ?? { name })),
        ...counts.map((n) => element("td", "number", n.toLocaleString("en"))))));
  }
}
