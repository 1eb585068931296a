package machine

// MaxMembers is the most that a federation can have: each takes a pod range of its own.
const MaxMembers = 128
