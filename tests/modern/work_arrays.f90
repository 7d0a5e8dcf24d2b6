! An allocatable array that one iteration allocates and frees is its own.
! RUN: %verdicts
! RUN: %compare
module work
  implicit none
  real(8), allocatable :: kept(:)
contains
  real(8) function freed(n)
    integer :: n, i, status
    real(8), allocatable :: w(:), z(:, :)
    allocate (w(0:n), z(2, -1:n), stat=status)
    if (status /= 0) stop 1
    w(0) = 1
    do i = 1, n
      w(i) = w(i - 1)/2 + i
    end do
    z = 3
    freed = w(n) + sum(z) + lbound(z, 2)
    deallocate (w, z)
  end function

  real(8) function returned(x)
    real(8) :: x(:)
    real(8), allocatable :: w(:), z(:)
    allocate (w, source=x)
    z = 2*w
    returned = maxval(z) + size(w)
  end function

  real(8) function grown(n)
    integer :: n
    real(8), allocatable :: w(:)
    allocate (w(2))
    w = n
    w = [w, 1d0]
    grown = sum(w)
  end function

  real(8) function remembered(n)
    integer :: n
    real(8), allocatable, save :: w(:)
    if (.not. allocated(w)) allocate (w(1), source=0d0)
    w = w/2 + n
    remembered = w(1)
  end function

  integer function tried(n)
    integer(8) :: n
    integer :: status
    real(8), allocatable :: w(:)
    allocate (w(n), stat=status)
    tried = -1
    if (status == 0) then
      w(1) = 7
      tried = w(1)
    end if
  end function

  subroutine attempts(n)
    integer(8) :: n
    integer :: j, found(20), status
    real(8), allocatable :: taken(:)
    ! CHECK-DAG: :[[@LINE+1]]: parallelized
    do j = 1, 20
      found(j) = tried(n + j)
    end do
    print *, found
    allocate (taken(3))
    ! CHECK-DAG: :[[@LINE+1]]: sequential
    do j = 1, 20
      allocate (taken(j), stat=status)
      found(j) = min(status, 1)
      deallocate (taken)
    end do
    print *, found
  end subroutine

  subroutine moved(n)
    integer :: n
    real(8), allocatable :: w(:)
    allocate (w(n))
    w = n
    call move_alloc(w, kept)
  end subroutine

  subroutine inside(n, result)
    integer :: n, i
    real(8) :: result
    real(8), allocatable :: w(:)
    allocate (w(-2:n))
    ! CHECK-DAG: :[[@LINE+1]]: parallelized
    do i = -2, n
      w(i) = i
    end do
    call widen(w)
    ! CHECK-DAG: :[[@LINE+1]]: parallelized
    do i = lbound(w, 1), ubound(w, 1)
      w(i) = w(i) + i
    end do
    result = w(lbound(w, 1)) + w(ubound(w, 1)) + size(w)
    deallocate (w)
  end subroutine

  subroutine widen(w)
    real(8), allocatable :: w(:)
    w = [w, w]
  end subroutine
end module

program main
  use work
  implicit none
  integer, parameter :: n = 60
  real(8) :: a(n), b(n, n), s
  real(8), allocatable :: w(:), last(:)
  integer :: i, j
  b = reshape([(mod(i*7, 31), i = 1, n*n)], [n, n])

  ! CHECK-DAG: :[[@LINE+1]]: parallelized
  do j = 1, n
    allocate (w(j:2*j))
    w(j) = 1
    do i = j + 1, 2*j
      w(i) = w(i - 1)/2 + b(i - j, j)
    end do
    a(j) = w(2*j) + size(w)
    deallocate (w)
  end do
  print *, a, allocated(w)
  ! CHECK-DAG: :[[@LINE+1]]: parallelized
  do j = 1, n
    allocate (w(5:j))
    w = 2
    a(j) = 100*lbound(w, 1) + ubound(w, 1) + sum(w)
    if (allocated(w)) deallocate (w)
  end do
  print *, a
  ! CHECK-DAG: :[[@LINE+1]]: parallelized
  do j = 1, n
    a(j) = freed(j)
  end do
  print *, a
  ! CHECK-DAG: :[[@LINE+1]]: parallelized
  do j = 1, n
    a(j) = returned(b(:j, j))
  end do
  print *, a

  ! CHECK-DAG: :[[@LINE+1]]: sequential
  do j = 1, n
    a(j) = grown(j)
  end do
  print *, a
  ! CHECK-DAG: :[[@LINE+1]]: sequential
  do j = 1, n
    a(j) = remembered(j)
  end do
  print *, a
  ! CHECK-DAG: :[[@LINE+1]]: sequential
  do j = 1, n
    call moved(j)
  end do
  print *, kept
  ! CHECK-DAG: :[[@LINE+1]]: sequential
  do j = 1, n
    if (allocated(last)) deallocate (last)
    allocate (last(j))
    last = j
  end do
  print *, last
  ! CHECK-DAG: :[[@LINE+1]]: sequential
  do j = 1, n
    allocate (w(j))
    w = j
    if (j == n) cycle
    deallocate (w)
  end do
  print *, w
  call inside(n, s)
  print *, s
  call attempts(5_8)
  call attempts(2_8**50)
end program
