! Allocatable arrays of strings of a fixed length are arrays like any other.
! RUN: %verdicts
! RUN: %compare
module names
  implicit none
  character(6), allocatable :: table(:, :)
contains
  subroutine put(list, i)
    character(4), allocatable :: list(:)
    integer :: i
    write (list(i), '(i4)') i
    table(2, i) = list(i)
  end subroutine
end module

program main
  use names
  implicit none
  character(4), allocatable :: a(:)
  character(8), allocatable :: b(:)
  integer :: i
  allocate (a(0:300), table(2, 0:300))
  table = '-'
  ! CHECK: :[[@LINE+1]]: parallelized
  do i = 0, 300
    call put(a, i)
  end do
  b = a
  b = b(300:100:-1)
  a(1:) = a(:299)
  where (a == '  17') a = 'here'
  ! CHECK: :[[@LINE+1]]: sequential
  do i = 1, 300
    table(1, i) = table(1, i - 1)
    if (i == 9) table(1, i) = a(i)
  end do
  print *, size(b), lbound(b), b(3), a(18), a(300), table(:, 250), count(a > ' 100')
end program
