! Under -fcheck=bounds, operands of different shapes stop the program, as in the plain build.
! RUN: rm -rf %t && mkdir %t && cd %t
! RUN: quern --min-work=0 gfortran -O1 -fcheck=bounds %s -o shapes
! RUN: quern explain shapes | FileCheck %s
! RUN: echo 0 | ./shapes
! RUN: echo 1 | not ./shapes
! RUN: echo 2 | not ./shapes
! RUN: echo 3 | not ./shapes
! RUN: echo 4 | not ./shapes
! CHECK: loops: {{[4-9]}} parallelized
program shapes
  implicit none
  real(8), allocatable :: a(:), b(:), c(:, :)
  logical, allocatable :: chosen(:, :)
  integer :: fault, more(4), i
  real(8) :: total
  integer :: place(2)
  read *, fault
  more = merge(1, 0, [(i == fault, i=1, 4)])
  allocate (a(40), b(50), c(20, 20), source=1d0)
  allocate (chosen(20, 20 + more(2)), source=.true.)
  a(1:30) = a(1:30) + b(1:30 + more(1))
  place = maxloc(c, mask=chosen)
  total = dot_product(a(1:30), b(1:30 + more(3)))
  where (a(1:30) > 0) b(1:30 + more(4)) = 2
  print *, place, total, b(1)
end program
