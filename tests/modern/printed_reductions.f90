! A reduction in an output list runs in parallel on its own.
! RUN: %verdicts
! RUN: %compare
program main
  implicit none
  integer, parameter :: n = 3000
  integer :: i, a(n)
  real(8) :: x(n)
  character(12) :: name
  a = [(mod(i*7, 101), i = 1, n)]
  x = a
  ! CHECK: :[[@LINE+1]]: parallelized
  print *, 'mean', sum(x)/n, count(a > 3)
  ! CHECK: :[[@LINE+1]]: parallelized
  write (name, '(i8)') sum(a)
  do i = 1, 3
    call step(i)
  end do
  ! CHECK: :[[@LINE+1]]: sequential
  print *, sum(a), a(1:3)
contains
  subroutine step(k)
    integer :: k
    ! CHECK: :[[@LINE+1]]: parallelized
    if (k /= 2) write (*, 10, advance='no') trim(name) // ':', dot_product(a, a), maxval(x)
10  format(a, i12, f8.1)
  end subroutine
end program
