# Sourced by `run` and `test` with $root and $requirements set. Once set up, it only compares a file.
bin=$root/.venv/bin
[ -d "$root/.venv/Scripts" ] && bin=$root/.venv/Scripts
browser=
[ -f "$root/.venv/browser" ] && read -r browser <"$root/.venv/browser"
if ! cmp -s "$root/envs/$requirements" "$root/.venv/$requirements" || [ ! -x "$browser" ]; then
  "${PYTHON:-python3}" "$root/scripts/bootstrap.py" "$requirements" "$@" || exit 2
  [ -d "$root/.venv/Scripts" ] && bin=$root/.venv/Scripts
fi
export PATH="$bin:$PATH"
