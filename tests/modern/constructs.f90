! BLOCK and ASSOCIATE, and names or directives that a prelude must not disturb.
! RUN: %verdicts
! RUN: %compare -O2
! RUN: %compare -O0 -fcheck=bounds
program constructs
  implicit none
  type box
    integer :: cells(0:49), n
  end type
  type(box) :: b
  integer :: a(50), m(5, 50), i, k, size
  b%n = 49
  size = 3
  associate (c => b%cells, last => b%n - 1)
    ! CHECK: :[[@LINE+1]]: parallel
    do i = 0, last + 1
      c(i) = i*size + last
    end do
  end associate
  ! CHECK: :[[@LINE+1]]: parallel
  do i = 1, 50
    block
      integer :: t(5)
      t = i
      associate (column => m(2:, i), top => m(1, i))
        top = 0
        column = t(2:) + 1
        column(1) = b%cells(i - 1)
      end associate
    end block
  end do
  k = 2
  associate (column => m(:, k))
    k = 3
    column = -1
  end associate
  block
    integer :: size
    size = 5
    do i = 1, 50
      a(i) = scaled(i) + size
    end do
  end block
  print *, a, b, m

  !GCC$ unroll 2
  ! A remark may come between a directive and its loop.

  ! CHECK: :[[@LINE+1]]: parallel
  do i = 1, 50
    a(i) = i
  end do
  !GCC$ ivdep
10 do i = 1, 50
    a(i) = a(i) + 1
  end do
  if (a(1) < 4) goto 10
  print *, a
contains
  integer function scaled(i)
    integer, intent(in) :: i
    scaled = size*i
  end function
end program
