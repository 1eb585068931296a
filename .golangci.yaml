version: "2"
linters:
  default: standard
  enable: [errorlint, revive, unconvert, copyloopvar, bodyclose, ginkgolinter]
  settings:
    errorlint:
      errorf: false
    revive:
      rules:
        - name: exported
          arguments: [disableStutteringCheck]
        - name: error-return
        - name: error-strings
        - name: receiver-naming
        - name: unreachable-code
        - name: unused-parameter
        - name: var-naming
    staticcheck:
      dot-import-whitelist: [github.com/onsi/ginkgo/v2, github.com/onsi/gomega]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
