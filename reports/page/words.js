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

// objectName names a lane's object. A Work's namespace tells which member it is for.
function objectName({ kind, namespace, name }) {
  const member = kind === "Work" && /^karmada-es-(.+)/.exec(namespace)?.[1];
  return member ? `${name} for ${member}` : name;
}

function beginsDeletion(mark) {
  return mark.verb === "update" && mark.diff?.some(({ field, after }) => field === "/metadata/deletionTimestamp" && after);
}

function pastTense(mark) {
  if (mark.again) return "recreated";
  if (beginsDeletion(mark)) return "began to delete";
  return { create: "created", update: "changed", delete: "deleted", refused: "was refused a write to" }[mark.verb] ?? mark.verb;
}

// sentence says who did what to which object, as a list of nodes.
function sentence(mark) {
  const { cluster, kind, name } = mark.lane;
  const who = mark.step ? `The step “${mark.step}”` : mark.writer.name;
  if (!kind) return [who, ": ", element("b", "", mark.verb), ` ${name}`, cluster && ` in ${cluster}`];
  const verb = element("b", mark.verb === "delete" ? "deleted" : "", pastTense(mark));
  const object = objectName(mark.lane);
  return [who, " ", verb, ` ${kind} ${object}`, object === name ? ` in ${cluster}` : ""];
}

// fieldName reads a JSON Pointer aloud: "label app", "spec.ports.http".
function fieldName(pointer) {
  const parts = pointer.split("/").slice(1).map((part) => part.replaceAll("~1", "/").replaceAll("~0", "~"));
  const [section, map, key] = parts.slice(-3);
  if (section === "metadata" && (map === "labels" || map === "annotations")) return `${map.slice(0, -1)} ${key}`;
  return parts.join(".") || pointer;
}

// weight puts the fields that steer things before those that only keep the books.
function weight({ field }) {
  if (field.startsWith("/status/") || field.includes("resourcetemplate.karmada.io")) return 4;
  if (field.startsWith("/spec/clusters/") || field.startsWith("/spec/placement/")) return -1;
  if (field.includes("/metadata/labels/")) return 1;
  if (field.includes("/metadata/annotations/")) return 3;
  return field.includes("/metadata/") ? 2 : 0;
}

function byWeight(diff = []) {
  return diff.toSorted((a, b) => weight(a) - weight(b));
}

// placement is the member that a change of a binding adds or drops, if it does.
function placement({ field, before, after }) {
  return !before !== !after && /^\/spec\/clusters\/([^/]+)$/.exec(field)?.[1];
}

function describeField(change) {
  const name = fieldName(change.field);
  const brief = (value) => value.length <= 40 && !value.includes("\n");
  if (change.reordered) return `reordered ${name}`;
  if (placement(change)) return change.after ? `added ${placement(change)} to its clusters` : `removed ${placement(change)} from its clusters`;
  if (!change.before) return change.after ? `added ${name}` : name;
  if (!change.after) return `removed ${name}`;
  return brief(change.before) && brief(change.after) ? `${name} ${change.before} → ${change.after}` : `changed ${name}`;
}

// telling is the field that says most of a change: one of the finding's, else the weightiest.
function telling(mark, finding) {
  const diff = byWeight(mark.diff);
  return diff.find(({ field }) => finding.fields.includes(field)) ?? diff[0];
}

// gist sums up a change on a finding's trail in a line.
function gist(mark, finding) {
  const change = telling(mark, finding);
  if (!change || beginsDeletion(mark) || (mark.again && weight(change) > 0)) return "";
  return describeField(change) + (mark.diff.length > 1 ? ` (+${plural(mark.diff.length - 1, "field")})` : "");
}

// caption sums it up in a word or two, for the timeline.
function caption(mark, finding) {
  if (beginsDeletion(mark)) return "deleting";
  if (mark.verb !== "update") return mark.verb === "refused" ? mark.verb : pastTense(mark);
  const change = telling(mark, finding);
  if (!change || (!change.before && !change.after)) return "changed";
  if (change.field.startsWith("/spec/placement/") && !change.reordered) return "placement changed";
  const noun = placement(change) || /^(label|annotation) /.exec(fieldName(change.field))?.[1] || fieldName(change.field).split(".").at(-1);
  return `${noun} ${change.reordered ? "reordered" : !change.before ? "added" : !change.after ? "removed" : "changed"}`;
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
  const rows = byWeight(mark.diff).map(diffRow);
  if (mark.object) rows.push(element("li", "", element("pre", mark.verb === "delete" ? "before" : "after", mark.object)));
  return [
    element("h3", "", ...sentence(mark)),
    element("p", "muted", `${facts.join(", ")}. ${mark.note ?? ""}`),
    element("ul", "diff", ...rows),
  ];
}
