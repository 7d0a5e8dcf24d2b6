! Output comes in its original order, from the loop itself and from its callees.
! RUN: %verdicts
! RUN: %compare
! RUN: quern explain %s | FileCheck --check-prefix=COST %s
subroutine say(name, k, x)
  character(8) :: name
  integer :: k
  real(8) :: x
  write (6, '(a, 1x, i0, f12.3)') trim(name) // ':', k, x
end subroutine

program main
  implicit none
  integer, parameter :: n = 3000
  integer :: i, j, k, total, a(4, n)
  real(8) :: x(n), s
  character(8) :: name
  character(12) :: form
  character(10), allocatable :: labels(:)
  form = '(i6, l2)'
  total = 0
  ! CHECK: :[[@LINE+3]]: parallelized
  ! CHECK-NEXT: its output is kept
  ! COST: :[[@LINE+1]]: parallelized
  do i = 1, n
    x(i) = 0
    do j = 1, 200
      x(i) = x(i) + sqrt(real(i + j, 8))
    end do
    a(:, i) = i + [1, 2, 3, 4]
    total = total + i
    if (mod(i, 100) == 0) print *, 'at', i, x(i), cmplx(i, 1)
    if (mod(i, 7) == 0) write (*, form) i, i > 500
  end do
  ! CHECK: :[[@LINE+1]]: parallelized
  do i = 1, n
    write (6, *) x(i)
  end do
  ! CHECK: :[[@LINE+1]]: parallelized
  do i = 1, n, 9
    write (name, '(a, i0)') 'row', i
    call say(name, i, x(i))
    write (*, '(i5)', advance='no') i
    write (*, '(20i6)') a(:, i), (j*i, (k, k=1, j), j=1, mod(i, 4))
    flush (6)
  end do
  ! CHECK: :[[@LINE+1]]: sequential: 's'
  do i = 1, n
    if (i == 1) s = 0
    s = s/2 + x(i)
    print *, s
  end do
  allocate (labels(n))
  ! CHECK: :[[@LINE+1]]: parallelized
  do i = 1, n
    write (name, '(i8)') 3*i
    read (name, '(i8)') k
    labels(i) = name
    a(1, i) = k
  end do
  print *, labels(17), a(1, 17), name, k, total
  labels(5) = '/'
  ! A list-directed READ may leave k as the iteration before has set it.
  ! CHECK: :[[@LINE+1]]: sequential: 'k'
  do i = 1, n
    read (labels(i), *) k
    a(2, i) = k
  end do
  ! CHECK: :[[@LINE+1]]: sequential: 'name'
  do i = 1, n
    labels(i) = name
    write (name, '(i8)') i
  end do
  print *, a(2, 5), labels(9)
  ! All that comes before an error is written, and nothing after it.
  ! CHECK: :[[@LINE+2]]: parallelized
  ! COST: :[[@LINE+1]]: parallel, but left as it is: it computes too little
  do i = 1, n
    call say(name, i, x(i))
    if (a(3, i) > 2000) then
      print *, 'too large'
      call say(name, -i, x(i))
      stop 3
    end if
  end do
end program
