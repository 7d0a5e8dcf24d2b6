! A callee may see a scalar, or a run of scalars in COMMON, as an array.
! RUN: %compare -fallow-argument-mismatch
program views
  character(26) :: text
  complex :: z
  integer :: a(100)
  common /run/ i1, i2, i3
  text = ' '
  z = 0
  do i = 1, 26
    call put_letter(text, i)
  end do
  do i = 1, 2
    call put_part(z, i)
  end do
  do i = 1, 100
    call ramp(i1, 3, i, a(i))
  end do
  print *, text, z, i1, i2, i3, a
end

subroutine put_letter(letters, i)
  character :: letters(26)
  letters(i) = char(64 + i)
end

subroutine put_part(parts, i)
  real :: parts(2)
  parts(i) = i
end

subroutine ramp(k, n, i, ends)
  integer :: k(n), ends
  do j = 1, n
    k(j) = i + j
  end do
  ends = k(1) + k(n)
end
