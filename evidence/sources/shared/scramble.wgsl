// The finaliser of MurmurHash3.
fn scramble(word: u32) -> u32 {
  var mixed = (word ^ (word >> 16u)) * 0x85ebca6bu;
  mixed = (mixed ^ (mixed >> 13u)) * 0xc2b2ae35u;
  return mixed ^ (mixed >> 16u);
}
