/* Nothing else is visible, so nothing can clash with the symbols of PyTorch or Arrow. */
{
  global: Rh*;
  local: *;
};
