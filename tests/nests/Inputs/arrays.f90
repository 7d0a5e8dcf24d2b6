subroutine fill(a, n)
  real(8) :: a(n)
  state = 0.3
  do i = 1, n
    state = 3.9*state*(1 - state)
    a(i) = state
  end do
end

! Prints a hash of all the bits.
subroutine show(a, n)
  real(8) :: a(n)
  integer(8) :: hash
  hash = 0
  do i = 1, n
    hash = ieor(ishftc(hash, 7), transfer(a(i), hash))
  end do
  print *, n, hash
end
