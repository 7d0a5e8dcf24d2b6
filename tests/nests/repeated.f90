! A loop that repeats a product is an array reduction only while the matrices are too small for tiles.
! RUN: quern explain %s | FileCheck %s
! RUN: %compare --min-work=100
program repeated
  implicit none
  real(8) :: a(90, 90), c(90, 90), s(12, 12), t(12, 12)
  integer :: i, r
  a = reshape([(mod(i, 7), i=1, size(a))], shape(a))
  s = a(:12, :12)
  c = 0
  t = 0
  ! CHECK: repeated.f90:[[@LINE+1]]: parallel, but left as it is
  do r = 1, 16
    call multiply(a, a, c, 90)
  end do
  ! CHECK: repeated.f90:[[@LINE+2]]: parallelized
  ! CHECK-NEXT: 't' is an array reduction
  do r = 1, 1000
    call multiply(s, s, t, 12)
  end do
  print *, sum(c), c(3, 80), sum(t)
end program

subroutine multiply(a, b, c, n)
  real(8) :: a(n, n), b(n, n), c(n, n)
  ! CHECK: registers
  do j = 1, n
    do k = 1, n
      do i = 1, n
        c(i, j) = c(i, j) + a(i, k)*b(k, j)
      end do
    end do
  end do
end subroutine
