package api

// An UpdateReport is what `paddock update --json` prints. The tray reads it.
type UpdateReport struct {
	// Current is the version that ran the command, and Latest that of the latest release.
	Current string `json:"current"`
	Latest  string `json:"latest"`
	// Available is true if Latest is newer than Current.
	Available bool `json:"available"`
	// Updated is true if the binary at Path is now Latest.
	Updated bool   `json:"updated"`
	Path    string `json:"path"`
	// ManagedBy names the package manager that owns the binary, if one does.
	ManagedBy *string `json:"managed_by"`
}
