! Structures that own memory, reached through callees, index arrays and sections.
! RUN: %verdicts
! RUN: %compare
! RUN: %compare -O3 -fcheck=bounds
! RUN: %compare -O0
module blocks
  implicit none
  integer, parameter :: n = 24
  type block
    integer(1) :: flag
    integer, allocatable :: to(:)
    integer(8), allocatable :: big(:)
    complex(8), allocatable :: z(:)
    integer :: count, fixed(n)
    integer, allocatable :: lone
  end type
  type level
    type(block), allocatable :: b(:)
  end type
  type(block), allocatable :: all(:)
contains
  subroutine byModule(k)
    integer :: k
    all(k)%big = all(k)%big*3 + all(k)%to
  end subroutine

  subroutine byArray(b, k, from)
    integer :: k, from
    type(block) :: b(n)
    b(k)%z(2) = b(from)%z(2)*(0, 1) + b(k)%count
  end subroutine

  subroutine byShape(x, y)
    integer(8) :: x(0:)
    integer, allocatable :: y(:)
    x(0) = x(1) + y(lbound(y, 1)) + size(x)
  end subroutine

  subroutine show(b)
    type(block) :: b(:)
    integer :: k
    do k = 1, size(b)
      print *, b(k)%to, b(k)%big, b(k)%z, b(k)%count, b(k)%fixed, b(k)%lone
    end do
  end subroutine
end module

program main
  use blocks
  implicit none
  type(level) :: levels(2)
  integer :: i, j, k, hits(n)
  allocate (all(n))
  do k = 1, n
    allocate (all(k)%to(-1:2), source=[(1 + mod(k*i, n), i = 1, 4)])
    all(k)%big = [1, 2, 3, 4] + k
    all(k)%z = [(cmplx(i, k), i = 1, 3)]
    all(k)%count = k
    all(k)%fixed = [(i*k + i/3, i = 1, n)]
    all(k)%lone = k
  end do
  ! CHECK-DAG: :[[@LINE+1]]: parallelized
  do k = 1, n
    call byModule(k)
  end do
  ! CHECK-DAG: :[[@LINE+1]]: parallelized
  do k = 1, n
    call byArray(all, k, k)
    call byShape(all(k)%big, all(k)%to)
    all(k)%z(1) = conjg(all(k)%z(3))
  end do
  ! CHECK-DAG: :[[@LINE+1]]: sequential
  do k = 2, n
    call byArray(all, k, k - 1)
  end do
  call show(all)

  hits = 0
  do k = 1, n
    hits(all(k)%to(0)) = hits(all(k)%to(0))*2 + k
  end do
  do k = 1, n
    do i = -1, 2
      hits(all(k)%to(i)) = hits(all(k)%to(i)) + 1
    end do
  end do
  do k = 1, n
    j = all(k)%to(1)
    all(j)%big(1) = all(j)%big(1)/2 + k
  end do
  do k = 1, n
    all(k)%count = all(1)%count + k
  end do
  do k = 1, n
    all(k)%to(2) = all(5)%to(2) + 1
  end do
  ! CHECK-DAG: :[[@LINE+1]]: sequential
  do k = 1, n
    all(k)%lone = all(k)%lone + 1
  end do
  do k = 1, n
    if (all(k)%big(2) < 0) stop 3
    print *, k, sum(all(k)%big), all(k)%z(1)
  end do
  print *, hits
  call show(all)

  ! CHECK-DAG: :[[@LINE+1]]: parallelized
  all%count = all%count + all%fixed(2)
  all%count = all%count*2 + all(3)%count
  all(2:)%count = all(:n - 1)%count
  all%fixed(5) = all(2)%fixed
  all(7)%fixed = all(n:1:-1)%fixed(3)
  all%fixed(20) = all(2)%fixed(n:1:-1)
  all(20)%fixed = all%fixed(3)
  call show(all)

  levels(1)%b = all
  levels(2)%b = all
  do j = 1, 2
    ! CHECK-DAG: :[[@LINE+1]]: parallelized
    do k = 2, n
      levels(j)%b(k)%big(1) = levels(1)%b(k - 1)%big(1) + 1
    end do
    do k = 2, n
      levels(j)%b(k)%count = levels(1)%b(k - 1)%count + 1
    end do
    call show(levels(j)%b)
  end do
end program
