// An invocation notes what its probes find in private memory, and hands that over as it ends.
// Software adapters pay for a branch that no lane takes, so a probe itself touches no buffer.
// Every name that strict adds to a shader starts with `ge__`.

// For each storage variable: where its shadow starts, and where its words are marked as written.
// Zero stands for "not kept". The size of a uniform array's element is 16.
struct ge__Variable { shadow: u32, @size(12) marks: u32 }

struct ge__Header {
  findings: u32,
  // Constants that the compiler must not see.
  infinity: f32,
  two: u32,
  @align(16) variables: array<ge__Variable, ge__VARIABLES>,
}

@group(0) @binding(ge__HEADER_BINDING) var<uniform> ge__header: ge__Header;
@group(0) @binding(ge__KEPT_BINDING) var<storage, read_write> ge__kept: array<atomic<u32>>;

var<private> ge__invocation: vec4u;

// A step of the generated `ge__next_note(first)`, which gives a note and its probe's number.
fn ge__or_earlier(later: vec4u, probe: u32, first: u32, details: vec3u) -> vec4u {
  return select(later, vec4u(details, probe), (probe >= first) & (details.x != 0u));
}

// A probe has eight words: a flag, and the details and identity of the first invocation to set it.
fn ge__hand_over() {
  var first = 0u;
  loop {
    let note = ge__next_note(first);
    if note.x == 0u { break; }
    first = note.w + 1u;
    let at = ge__header.findings + 8u * note.w;
    if atomicExchange(&ge__kept[at], 1u) == 0u {
      atomicStore(&ge__kept[at + 1u], note.x);
      atomicStore(&ge__kept[at + 2u], note.y);
      atomicStore(&ge__kept[at + 3u], note.z);
      atomicStore(&ge__kept[at + 4u], ge__invocation.x);
      atomicStore(&ge__kept[at + 5u], ge__invocation.y);
      atomicStore(&ge__kept[at + 6u], ge__invocation.z);
      atomicStore(&ge__kept[at + 7u], ge__invocation.w);
    }
  }
}

// One bit for each word of a buffer. `bits` has one for each word written, from `word` on.
fn ge__mark(marks: u32, word: u32, bits: u32) {
  atomicOr(&ge__kept[marks + word / 32u], bits << (word % 32u));
}

// For the bits that `ge__mark` shifted out.
fn ge__mark_rest(marks: u32, word: u32, bits: u32) {
  atomicOr(&ge__kept[marks + word / 32u + 1u], (bits >> 1u) >> (31u - word % 32u));
}
