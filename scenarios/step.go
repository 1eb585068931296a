package scenarios

// Step is one verb with its optional name and timeout.
type Step struct {
	Name    string   `json:"name,omitempty"`
	Timeout Duration `json:"timeout,omitzero"`
	// Settle is both the verb (settle: {}) and the option (settle: false).
	Settle Settle `json:"settle,omitzero"`

	Apply   *Write  `json:"apply,omitempty"`
	Create  *Write  `json:"create,omitempty"`
	Replace *Write  `json:"replace,omitempty"`
	Patch   *Patch  `json:"patch,omitempty"`
	Delete  *Delete `json:"delete,omitempty"`

	Node   *NodeChange   `json:"node,omitempty"`
	Pod    *PodChange    `json:"pod,omitempty"`
	Member *MemberChange `json:"member,omitempty"`

	Join       string `json:"join,omitempty"`
	Unjoin     string `json:"unjoin,omitempty"`
	Disconnect string `json:"disconnect,omitempty"`
	Reconnect  string `json:"reconnect,omitempty"`
	Stop       string `json:"stop,omitempty"`
	Start      string `json:"start,omitempty"`
	Restart    string `json:"restart,omitempty"`

	Assert *Assert   `json:"assert,omitempty"`
	Quiet  *Quiet    `json:"quiet,omitempty"`
	Stir   *Stir     `json:"stir,omitempty"`
	Repeat *Repeat   `json:"repeat,omitempty"`
	Sleep  *Duration `json:"sleep,omitempty"`
	Script string    `json:"script,omitempty"`

	// Position is "file:line", for errors found while running.
	Position string `json:"-"`
}

// Settle is the value of a step's settle key.
type Settle int

// The values of Settle.
const (
	SettleAfter Settle = iota // absent or true: rest follows a step that changes something
	SettleNever               // false: the step's stretch joins the next
	SettleNow                 // {}: the step is the verb settle
)

// Clusters names where a step acts: karmada (also when empty), members, or members by name.
type Clusters []string

// Objects are what a step works on. Loading moves resource and file into Resources.
type Objects struct {
	Cluster   Clusters `json:"cluster,omitempty"`
	Resource  Object   `json:"resource,omitempty"`
	Resources []Object `json:"resources,omitempty"`
	File      string   `json:"file,omitempty"`
}

// Write is the body of apply, create and replace.
type Write struct {
	Objects
	// ExpectError expects a refusal that contains this text.
	ExpectError string `json:"expectError,omitempty"`
}

// Patch is the body of patch.
type Patch struct {
	Write
	Selector string `json:"selector,omitempty"`
	// JSON holds JSON Patch operations; without them the object is a merge patch.
	JSON        []Object `json:"json,omitempty"`
	Subresource string   `json:"subresource,omitempty"`
}

// Delete is the body of delete.
type Delete struct {
	Write
	Selector string `json:"selector,omitempty"`
	Wait     *bool  `json:"wait,omitempty"`
}

// Marks are taints and labels to change in one update. A null label is removed.
type Marks struct {
	Taint   []Taint            `json:"taint,omitempty"`
	Untaint []string           `json:"untaint,omitempty"`
	Labels  map[string]*string `json:"labels,omitempty"`
}

// NodeChange is the body of node.
type NodeChange struct {
	Cluster Clusters `json:"cluster"`
	Name    string   `json:"name"`
	Marks
	Ready *bool `json:"ready,omitempty"`
}

// PodChange is the body of pod.
type PodChange struct {
	Cluster   Clusters `json:"cluster"`
	Namespace string   `json:"namespace,omitempty"`
	Name      string   `json:"name,omitempty"`
	Selector  string   `json:"selector,omitempty"`
	Ready     *bool    `json:"ready,omitempty"`
	// Phase is Running, Succeeded or Failed.
	Phase string `json:"phase,omitempty"`
}

// MemberChange is the body of member.
type MemberChange struct {
	Name string `json:"name"`
	Marks
}

// Assert waits until each of its objects, taken as a pattern, holds.
type Assert struct {
	Objects
	Selector string   `json:"selector,omitempty"`
	Count    *int     `json:"count,omitempty"`
	Exact    []string `json:"exact,omitempty"`
	CEL      string   `json:"cel,omitempty"`
	Save     string   `json:"save,omitempty"`
	For      Duration `json:"for,omitzero"`
}

// Quiet fails on any change in its scope that no step made itself.
type Quiet struct {
	Steps   []Step   `json:"steps,omitempty"`
	For     Duration `json:"for,omitzero"`
	Cluster Clusters `json:"cluster,omitempty"`
	Kinds   []string `json:"kinds,omitempty"`
	Allow   []Allow  `json:"allow,omitempty"`
}

// Stir makes changes that must not matter. Empty fields mean clusters and nodes, 50 times.
type Stir struct {
	With  []string `json:"with,omitempty"`
	Times int      `json:"times,omitempty"`
}

// Repeat runs its steps several times.
type Repeat struct {
	Times int    `json:"times"`
	Steps []Step `json:"steps"`
}
