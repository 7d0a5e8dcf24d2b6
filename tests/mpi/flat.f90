! A cube in one long array, divided along its middle subscript. Each rank keeps its own part, and
! does not hand the whole array back to be merged. Measuring the link takes twice its size.
! RUN: %compare
! RUN: mpicc.openmpi -shared -fPIC %S/Inputs/meter.c -o %t/meter.so && cd %t
! RUN: %ranks 2 -x LD_PRELOAD=%t/meter.so ./parallel
! RUN: awk '{ sent += $1 } END { exit !(sent > 0 && sent < 3 * 129 * 40 * 30 * 8) }' meter
program flat
  implicit none
  integer, parameter :: l = 129, m = 40, n = 30
  integer(8), save :: cube(l*m*n)
  integer :: i, j, k, step
  do step = 1, 20
    do j = 0, m - 1
      do k = n - 1, 1, -1
        do i = 1, l - 1
          cube(i + l*(j + m*(k - 1))) = mod(cube(i + l*(j + m*(k - 1))) + 3*cube(i + l*(j + m*k)) + i + j, 1009_8)
        end do
      end do
    end do
  end do
  print *, cube(1:l*m*n:7919)
end program
