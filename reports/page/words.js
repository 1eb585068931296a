// Turns changes into words. Recorded text reaches the page only as text nodes.

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function duration(ms) {
  return Math.abs(ms) < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(2)} s`;
}

function plural(n, noun) {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}

function pastTense(mark) {
  if (mark.again) return "created again";
  return { create: "created", update: "changed", delete: "deleted" }[mark.verb] ?? mark.verb;
}

// sentence says who did what to which object, as a list of nodes.
function sentence(mark) {
  const { cluster, kind, name } = mark.lane;
  const who = mark.step ? `The step “${mark.step}”` : mark.writer.name;
  if (!kind) return [who, ": ", element("b", "", mark.verb), ` ${name}`, cluster && ` in ${cluster}`];
  const verb = mark.verb === "refused" ? "was refused a write to" : mark.again ? "recreated" : pastTense(mark);
  return [who, " ", element("b", mark.verb === "delete" ? "deleted" : "", verb), ` ${kind} ${name} in `, element("b", "", cluster)];
}

// fieldName reads a JSON Pointer aloud: "label app", "spec.ports.http".
function fieldName(pointer) {
  const parts = pointer.split("/").slice(1).map((part) => part.replaceAll("~1", "/").replaceAll("~0", "~"));
  const [section, map, key] = parts.slice(-3);
  if (section === "metadata" && (map === "labels" || map === "annotations")) return `${map.slice(0, -1)} ${key}`;
  return parts.join(".") || pointer;
}

function describeField(change) {
  const name = fieldName(change.field);
  const brief = (value) => value.length <= 40 && !value.includes("\n");
  if (change.reordered) return `reordered ${name}`;
  if (!change.before) return change.after ? `added ${name}` : name;
  if (!change.after) return `removed ${name}`;
  return brief(change.before) && brief(change.after) ? `${name} ${change.before} → ${change.after}` : `changed ${name}`;
}

// gist sums a change up in a line, by the fields that the trail blames if it names any.
function gist(mark, blamed) {
  const diff = mark.diff ?? [];
  const named = diff.filter((change) => blamed.includes(change.field));
  const fields = named.length ? named : diff;
  const more = fields.length > 2 ? `; ${fields.length - 2} more` : "";
  return fields.slice(0, 2).map(describeField).join("; ") + more;
}

function diffRow(change) {
  const row = element("li", "", element("code", "", fieldName(change.field)));
  row.title = change.field;
  if (change.reordered) row.append(element("span", "muted", " only the order changed"));
  if (change.before) row.append(element("pre", "before", change.before));
  if (change.after) row.append(element("pre", "after", change.after));
  return row;
}

// detail is the content of the panel that shows one change.
function detail(mark) {
  const facts = [`At ${(mark.time / 1000).toFixed(3)} s`];
  if (mark.lane.namespace) facts.push(`in namespace ${mark.lane.namespace}`);
  if (mark.step) facts.push(`as ${mark.writer.name}`);
  const rows = (mark.diff ?? []).map(diffRow);
  if (mark.object) rows.push(element("li", "", element("pre", mark.verb === "delete" ? "before" : "after", mark.object)));
  return [
    element("h3", "", ...sentence(mark)),
    element("p", "muted", `${facts.join(", ")}. ${mark.note ?? ""}`),
    element("ul", "diff", ...rows),
  ];
}
