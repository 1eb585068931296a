// Package scenarios defines the scenario format, loads it strictly, and holds the built-in suite.
package scenarios

// Object is a Kubernetes object, or a pattern for one. Whole numbers are int64, as in unstructured.
type Object = map[string]any

// Scenario is a federation to start and the steps to run on it.
type Scenario struct {
	APIVersion string   `json:"apiVersion"`
	Kind       string   `json:"kind"`
	Metadata   Metadata `json:"metadata"`
	Spec       Spec     `json:"spec"`

	// Path is the file that the scenario came from; empty for a built-in one.
	Path string `json:"-"`

	origin origin
}

// Metadata names a scenario.
type Metadata struct {
	Name   string            `json:"name"`
	Labels map[string]string `json:"labels,omitempty"`
}

// Spec is the body of a scenario.
type Spec struct {
	Description  string        `json:"description,omitempty"`
	Links        []string      `json:"links,omitempty"`
	Requires     Requires      `json:"requires,omitzero"`
	Federation   Federation    `json:"federation,omitzero"`
	Interpreters []Interpreter `json:"interpreters,omitempty"`
	Churn        Churn         `json:"churn,omitzero"`
	Steps        []Step        `json:"steps"`
	KnownIssues  []KnownIssue  `json:"knownIssues,omitempty"`
}

// Requires says where a scenario can run. Elsewhere it is skipped.
type Requires struct {
	Karmada    Range  `json:"karmada,omitempty"`
	Kubernetes Range  `json:"kubernetes,omitempty"`
	Backend    string `json:"backend,omitempty"`
}

// Federation describes the clusters and components that a scenario starts on.
type Federation struct {
	// Members is member1 and member2 unless the scenario lists its own.
	Members []Member `json:"members,omitempty"`
	// CRDs are installed in every cluster before Karmada starts. Loading reads those given as files.
	CRDs         []Object            `json:"crds,omitempty"`
	FeatureGates map[string]bool     `json:"featureGates,omitempty"`
	Components   []string            `json:"components,omitempty"`
	Args         map[string][]string `json:"args,omitempty"`
	Overrides    []Override          `json:"overrides,omitempty"`
}

// Member is one member cluster.
type Member struct {
	Name string `json:"name"`
	// Mode is push, the default, or pull.
	Mode string `json:"mode,omitempty"`
	// Nodes is written as a count or a list. Loading turns a count, and the default of 3, into the list.
	Nodes             Nodes             `json:"nodes,omitzero"`
	Labels            map[string]string `json:"labels,omitempty"`
	Provider          string            `json:"provider,omitempty"`
	Region            string            `json:"region,omitempty"`
	Zones             []string          `json:"zones,omitempty"`
	Joined            *bool             `json:"joined,omitempty"`
	SchedulerProfiles []Object          `json:"schedulerProfiles,omitempty"`
}

// Nodes are a member's nodes.
type Nodes []Node

// Node is one node of a member.
type Node struct {
	Name     string            `json:"name"`
	Labels   map[string]string `json:"labels,omitempty"`
	Taints   []Taint           `json:"taints,omitempty"`
	Capacity Capacity          `json:"capacity,omitempty"`
}

// Override adds flags and gates on some releases of Karmada.
type Override struct {
	Karmada      Range               `json:"karmada"`
	Args         map[string][]string `json:"args,omitempty"`
	FeatureGates map[string]bool     `json:"featureGates,omitempty"`
}

// Interpreter is a resource interpreter webhook for one kind.
type Interpreter struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	// Operations maps each of Karmada's operations to a CEL expression over request.
	Operations map[string]string `json:"operations"`
}

// Churn tunes which findings fail the scenario.
type Churn struct {
	Kinds []string `json:"kinds,omitempty"`
	Allow []Allow  `json:"allow,omitempty"`
}

// Allow excuses the findings that match all of its fields.
type Allow struct {
	Rule   string `json:"rule,omitempty"`
	Kind   string `json:"kind,omitempty"`
	Name   string `json:"name,omitempty"`
	Field  string `json:"field,omitempty"`
	Reason string `json:"reason"`
}

// KnownIssue expects a failure on some releases.
type KnownIssue struct {
	Karmada    Range    `json:"karmada,omitempty"`
	Kubernetes Range    `json:"kubernetes,omitempty"`
	Step       string   `json:"step,omitempty"`
	Rules      []string `json:"rules,omitempty"`
	Link       string   `json:"link,omitempty"`
}
