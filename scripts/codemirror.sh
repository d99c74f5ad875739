# Rebuilds the vendored editor and its licences. Needs Node; installing and running grader do not.
set -eu

# Indirect dependencies too, so that the same versions give the same file without a lock file.
packages='
@codemirror/autocomplete@6.20.4
@codemirror/commands@6.11.2
@codemirror/lang-python@6.2.1
@codemirror/language@6.13.1
@codemirror/state@6.7.6
@codemirror/streamparser@6.0.0
@codemirror/view@6.44.5
@lezer/common@1.5.7
@lezer/highlight@1.2.5
@lezer/lr@1.4.14
@lezer/python@1.1.21
@marijn/find-cluster-break@1.0.4
crelt@1.0.7
style-mod@4.1.5
w3c-keyname@2.2.8
'
vendor=$(cd "$(dirname "$0")/../grader/web/static/vendor" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
npm install --silent --prefix . --ignore-scripts --no-package-lock --no-audit esbuild@0.28.2 $packages

cat >entry.js <<'END'
export { defaultKeymap, history, historyKeymap, indentLess, indentMore, isolateHistory } from "@codemirror/commands";
export { pythonLanguage } from "@codemirror/lang-python";
export { HighlightStyle, bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
export { StateEffect, StateField } from "@codemirror/state";
export { Decoration, EditorView, keymap, lineNumbers } from "@codemirror/view";
export { tags } from "@lezer/highlight";
END
node_modules/.bin/esbuild entry.js --bundle --minify --format=esm --target=es2020 --log-level=warning \
    --banner:js='/* CodeMirror 6, built by scripts/codemirror.sh. Licences: codemirror.LICENSE.txt */' \
    --outfile="$vendor/codemirror.js"

for package in $packages; do
    printf '==== %s ====\n\n' "$package"
    cat "node_modules/${package%@*}/LICENSE"
    echo
done >"$vendor/codemirror.LICENSE.txt"
