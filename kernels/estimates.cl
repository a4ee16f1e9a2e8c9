// Faster forms of a division and a square root, for loops that would otherwise wait for an x86
// processor's divider. Elsewhere they are the plain operations. The divisor, or the value, must be
// positive and finite.

// This is right to about 12 bits, which is enough for a network's input or for a weight in a mean.
INLINE LineFloats estimated_ratio(LineFloats dividend, LineFloats divisor) {
#if USES_AVX2
  return dividend * __builtin_ia32_rcpps256(divisor);
#else
  return dividend / divisor;
#endif
}

// This is right to about 22 bits: the processor's estimate, and a step of Newton's method.
INLINE LineFloats estimated_rsqrt(LineFloats value) {
#if USES_AVX2
  const LineFloats estimate = __builtin_ia32_rsqrtps256(value);
  return estimate * (1.5f - 0.5f * value * estimate * estimate);
#else
  return rsqrt(value);
#endif
}
